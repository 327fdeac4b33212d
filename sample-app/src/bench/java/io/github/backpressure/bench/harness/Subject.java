package io.github.backpressure.bench.harness;

/**
 * An executor under test, written {@code name} or {@code name:size}. Ours is
 * resource-constraining without a size, and elastic with one.
 *
 * @param name {@code ours}, {@code no-agent}, {@code released} for another build of the
 * library, or one of {@link Peers}
 * @param size the number of threads, or 0 where the executor decides; for
 * {@code temporal}, the ramp throttle in milliseconds
 */
public record Subject(String name, int size) {

	public static final Subject OURS = new Subject("ours", 0);

	/** Ours without the agent, on a workload where {@link #OURS} has it. */
	public static final Subject NO_AGENT = new Subject("no-agent", 0);

	public static final Subject RELEASED = new Subject("released", 0);

	public static final Subject BOOT_DEFAULT = spring(8);

	public static final Subject VEGAS = new Subject("vegas", 0);

	public static final Subject GRADIENT2 = new Subject("gradient2", 0);

	public static Subject spring(int size) {
		return new Subject("spring", size);
	}

	public static Subject parse(String text) {
		String[] parts = text.split(":", 2);
		return new Subject(parts[0], (parts.length > 1) ? Integer.parseInt(parts[1]) : 0);
	}

	/** True for any build of this library. */
	public boolean isOurs() {
		return this.name.equals(OURS.name) || equals(NO_AGENT) || isReleased();
	}

	public boolean isReleased() {
		return this.name.equals(RELEASED.name);
	}

	@Override
	public String toString() {
		return (this.size > 0) ? this.name + ":" + this.size : this.name;
	}

}
