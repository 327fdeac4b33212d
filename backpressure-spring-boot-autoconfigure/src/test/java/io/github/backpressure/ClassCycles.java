package io.github.backpressure;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;

/**
 * Finds cycles between the top-level classes of each package. A nested class counts as
 * its outer class.
 * <p>
 * Types that applications import may name each other in their public signatures, as a
 * receipt names its completion, and a completion the receipt that it was merged into. A
 * release fixes those signatures, so a cycle made of nothing else is allowed. A cycle
 * with even one other dependency can be broken there, and is reported. Two ties that such
 * a type cannot shed do not count at all: a sealed type's {@code permits} clause, and an
 * interface's static method that hands out its implementation.
 */
final class ClassCycles {

	private ClassCycles() {
	}

	/** Returns, by package, the dependencies that lie on a cycle and need not. */
	static Map<String, Set<String>> find(JavaClasses classes) {
		Map<String, Set<String>> uses = new TreeMap<>();
		Set<String> published = new HashSet<>();
		for (JavaClass type : classes) {
			type.getDirectDependenciesFromSelf()
				.stream()
				.map((dependency) -> dependency.getTargetClass().getBaseComponentType())
				.filter((target) -> target.getPackageName().equals(type.getPackageName()))
				.filter((target) -> !outer(target).equals(outer(type)) && !handsOut(type, target))
				.forEach((target) -> uses.computeIfAbsent(outer(type), (name) -> new HashSet<>()).add(outer(target)));
			signatures(type).forEach((target) -> published.add(outer(type) + outer(target)));
		}
		Map<String, Set<String>> cycles = new TreeMap<>();
		uses.forEach((from, targets) -> targets.stream()
			.filter((to) -> !published.contains(from + to) && reaches(uses, to, from))
			.forEach((to) -> {
				int dot = from.lastIndexOf('.');
				cycles.computeIfAbsent(from.substring(0, dot), (name) -> new TreeSet<>())
					.add(from.substring(dot + 1) + " -> " + to.substring(dot + 1));
			}));
		return cycles;
	}

	private static Stream<JavaClass> signatures(JavaClass type) {
		if (!isApi(type)) {
			return Stream.empty();
		}
		Stream<JavaClass> supertypes = Stream.concat(type.getRawSuperclass().stream(),
				type.getRawInterfaces().stream());
		Stream<JavaClass> members = type.getMembers()
			.stream()
			.filter((member) -> member.getModifiers().contains(JavaModifier.PUBLIC))
			.map(JavaMember::getAllInvolvedRawTypes)
			.flatMap(Set::stream);
		return Stream.concat(supertypes, members).filter(ClassCycles::isApi);
	}

	private static boolean handsOut(JavaClass type, JavaClass target) {
		return isApi(type) && type.isInterface() && target.isAssignableTo(type.getName())
				&& type.getMethods()
					.stream()
					.filter((method) -> method.getModifiers().contains(JavaModifier.STATIC))
					.flatMap((method) -> method.getAccessesFromSelf().stream())
					.anyMatch((access) -> access.getTargetOwner().equals(target));
	}

	private static boolean isApi(JavaClass type) {
		return type.getModifiers().contains(JavaModifier.PUBLIC) && !type.getPackageName().contains(".internal");
	}

	private static boolean reaches(Map<String, Set<String>> uses, String from, String to) {
		Set<String> seen = new HashSet<>();
		Deque<String> next = new ArrayDeque<>(Set.of(from));
		while (!next.isEmpty()) {
			uses.getOrDefault(next.pop(), Set.of()).stream().filter(seen::add).forEach(next::push);
		}
		return seen.contains(to);
	}

	private static String outer(JavaClass type) {
		return type.getName().replaceFirst("\\$.*", "");
	}

}
