package io.github.backpressure.resource;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Finds the control groups that limit this process, under cgroup v1, v2 or both. */
record Cgroups(Path root, List<String> memberships, List<String> mounts) {

	/** Looks under the given root of the file system. */
	Cgroups(Path root) {
		this(root, SystemFiles.lines(root.resolve("proc/self/cgroup")),
				SystemFiles.lines(root.resolve("proc/self/mountinfo")));
	}

	/** Returns the directories of the process's v1 group and its visible parents. */
	List<Path> v1(String controller) {
		return directories("cgroup", controller);
	}

	/** Returns the directories of the process's v2 group and its visible parents. */
	List<Path> v2() {
		return directories("cgroup2", "");
	}

	private List<Path> directories(String type, String controller) {
		for (String membership : this.memberships) {
			// hierarchy:controllers:path
			String[] fields = membership.split(":", 3);
			if (fields.length == 3 && lists(fields[1], controller)) {
				try {
					return directories(type, controller, fields[2]);
				}
				catch (InvalidPathException ex) {
					// The JVM's locale cannot spell the group's name.
					return List.of();
				}
			}
		}
		return List.of();
	}

	private List<Path> directories(String type, String controller, String group) {
		List<Path> found = List.of();
		for (String mount : this.mounts) {
			// id parent device root mount-point options [tags] - type source options
			List<String> fields = List.of(mount.split(" ", -1));
			int dash = fields.indexOf("-");
			if (dash < 5 || dash + 3 >= fields.size() || !fields.get(dash + 1).equals(type)
					|| !(controller.isEmpty() || lists(fields.get(dash + 3), controller))) {
				continue;
			}
			Path mountPoint = this.root.resolve(fields.get(4).translateEscapes().substring(1));
			Path mounted = Path.of(fields.get(3).translateEscapes());
			if (Path.of(group).startsWith(mounted)) {
				return upTo(mountPoint, mountPoint.resolve(mounted.relativize(Path.of(group))).normalize());
			}
			// A container may be shown its own group under a name that does not match.
			found = List.of(mountPoint);
		}
		return found;
	}

	private static List<Path> upTo(Path top, Path leaf) {
		List<Path> directories = new ArrayList<>();
		for (Path path = leaf; path != null && path.startsWith(top); path = path.getParent()) {
			directories.add(path);
		}
		return directories;
	}

	private static boolean lists(String commaSeparated, String item) {
		return List.of(commaSeparated.split(",", -1)).contains(item);
	}

}
