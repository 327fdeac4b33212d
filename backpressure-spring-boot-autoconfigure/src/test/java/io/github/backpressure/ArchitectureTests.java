package io.github.backpressure;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.core.importer.Location;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

/** Holds the packages to their places: dependencies point down only. */
@AnalyzeClasses(packages = ArchitectureTests.ROOT, importOptions = ArchitectureTests.MainClasses.class)
class ArchitectureTests {

	static final String ROOT = "io.github.backpressure";

	/** What each package may use, beside the root and whatever those may use. */
	private static final Map<String, List<String>> ROOMS = Map.ofEntries(
			Map.entry("autoconfigure",
					List.of("internal.adapter.actuate", "internal.adapter.web", "internal.adapter.kafka",
							"internal.adapter.async", "replay", "channel", "queue", "internal.adapter.jdbc",
							"internal.adapter.http", "internal.adapter.agent")),
			Map.entry("internal.adapter.agent", List.of("internal.support")),
			Map.entry("client", List.of("internal.adapter.http")),
			Map.entry("internal.adapter.http", List.of("internal.adapter.proxy", "internal.engine")),
			Map.entry("internal.adapter.jdbc", List.of("internal.adapter.proxy")),
			Map.entry("internal.adapter.proxy", List.of("internal.support")),
			Map.entry("internal.checkpoint", List.of()),
			Map.entry("internal.adapter.pressure", List.of("internal.support")),
			Map.entry("internal.adapter.actuate", List.of("internal.adapter.pressure")),
			Map.entry("internal.adapter.web", List.of()),
			Map.entry("internal.adapter.kafka", List.of("internal.adapter.pressure", "channel")),
			Map.entry("internal.adapter.async", List.of("async")),
			Map.entry("async", List.of("executor", "internal.invocation")),
			Map.entry("internal.invocation", List.of("constraint")), Map.entry("replay", List.of("constraint")),
			Map.entry("executor", List.of("dispatch")), Map.entry("channel", List.of("dispatch")),
			Map.entry("queue", List.of("constraint")), Map.entry("dispatch", List.of("internal.engine")),
			Map.entry("internal.engine", List.of("constraint")), Map.entry("constraint", List.of("internal.gate")),
			Map.entry("internal.gate", List.of("constraint", "internal.heap", "internal.limit")),
			Map.entry("internal.heap", List.of("resource")), Map.entry("internal.limit", List.of()),
			Map.entry("resource", List.of("internal.support")),
			Map.entry("internal.support", List.of("internal.checkpoint")));

	private static final Set<String> SPRING_SIDE = Set.of("autoconfigure", "internal.adapter.pressure",
			"internal.adapter.actuate", "internal.adapter.web", "internal.adapter.async", "internal.invocation",
			"internal.adapter.kafka", "async", "client");

	/**
	 * The sources of checkpoints: they use Spring, and only their wiring may use them.
	 */
	private static final String[] ADAPTERS = { ROOT + ".internal.adapter.jdbc", ROOT + ".internal.adapter.http",
			ROOT + ".internal.adapter.proxy" };

	@ArchTest
	void classesOfAPackageFormNoCycles(JavaClasses classes) {
		Map<String, Set<String>> cycles = ClassCycles.find(classes);

		assertThat(cycles).isEmpty();
	}

	@ArchTest
	void everyClassIsInAKnownPackage(JavaClasses classes) {
		classes().should()
			.resideInAnyPackage(packages((room) -> true))
			.orShould()
			.resideInAPackage(ROOT)
			.check(classes);
	}

	@ArchTest
	void dependenciesPointDownOnly(JavaClasses classes) {
		for (String room : ROOMS.keySet()) {
			String[] forbidden = packages((other) -> !mayUse(room, other));
			noClasses().that()
				.resideInAnyPackage(packages(room::equals))
				.should()
				.dependOnClassesThat()
				.resideInAnyPackage(forbidden)
				.allowEmptyShould(true)
				.check(classes);
		}
	}

	/**
	 * The gate implements the types in {@code constraint}, and three facades lead to it.
	 */
	@ArchTest
	void onlyTheFacadesOfConstraintUseTheGate(JavaClasses classes) {
		noClasses().that()
			.resideInAPackage(ROOT + ".constraint")
			.and()
			.haveNameNotMatching(".*\\.(Admission|ConstraintStrategies|LearningFile)")
			.should()
			.dependOnClassesThat()
			.resideInAPackage(ROOT + ".internal.gate")
			.check(classes);
	}

	@ArchTest
	void rootUsesOnlyTheJdkAndTheCheckpoints(JavaClasses classes) {
		classes().that()
			.resideInAPackage(ROOT)
			.should()
			.onlyDependOnClassesThat()
			.resideInAnyPackage(ROOT, ROOT + ".internal.checkpoint", "java..", "org.jspecify..")
			.check(classes);
	}

	@ArchTest
	void coreWorksWithoutSpringAndMicrometer(JavaClasses classes) {
		noClasses().that()
			.resideOutsideOfPackages(packages(SPRING_SIDE::contains))
			.and()
			.resideOutsideOfPackages(ADAPTERS)
			.should()
			.dependOnClassesThat()
			.resideInAnyPackage("org.springframework..", "io.micrometer..", "org.apache.commons.logging..")
			.check(classes);
	}

	@ArchTest
	void adaptersAreReachedOnlyFromTheirWiring(JavaClasses classes) {
		noClasses().that()
			.resideOutsideOfPackages(ADAPTERS)
			.and()
			.resideOutsideOfPackages(ROOT + ".autoconfigure", ROOT + ".client")
			.should()
			.dependOnClassesThat()
			.resideInAnyPackage(ADAPTERS)
			.check(classes);
	}

	private static boolean mayUse(String room, String other) {
		Set<String> reached = new HashSet<>(Set.of(room));
		for (boolean grown = true; grown;) {
			grown = reached.addAll(reached.stream().map(ROOMS::get).flatMap(List::stream).toList());
		}
		return reached.contains(other);
	}

	private static String[] packages(Predicate<String> rooms) {
		return ROOMS.keySet().stream().filter(rooms).map((room) -> ROOT + "." + room).toArray(String[]::new);
	}

	/** Leaves out the tests, wherever a build tool or an IDE has put them. */
	static final class MainClasses implements ImportOption {

		@Override
		public boolean includes(Location location) {
			return !location.contains(getClass().getProtectionDomain().getCodeSource().getLocation().getPath());
		}

	}

}
