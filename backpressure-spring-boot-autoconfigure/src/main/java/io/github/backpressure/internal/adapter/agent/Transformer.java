package io.github.backpressure.internal.adapter.agent;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.reflect.Field;
import java.security.ProtectionDomain;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import net.bytebuddy.ByteBuddy;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.asm.AsmVisitorWrapper;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.dynamic.scaffold.MethodGraph;
import net.bytebuddy.dynamic.scaffold.TypeValidation;
import net.bytebuddy.pool.TypePool;
import org.jspecify.annotations.Nullable;

/**
 * Puts the advice into the sites' classes, and takes it out again. Any other class costs
 * it one look-up, which loads no class.
 */
final class Transformer implements ClassFileTransformer {

	/** By the internal name of the class. */
	private final Map<String, AsmVisitorWrapper> advice = new HashMap<>();

	private final Instrumentation instrumentation;

	private final List<Site> sites;

	private final Bridge bridge;

	/** The JVM drops what a transformer throws. */
	private volatile @Nullable RuntimeException failure;

	Transformer(Instrumentation instrumentation, List<Site> sites) throws ReflectiveOperationException {
		this.instrumentation = instrumentation;
		this.sites = sites;
		this.bridge = new Bridge(instrumentation, sites.size());
		for (int i = 0; i < sites.size(); i++) {
			Site site = sites.get(i);
			Field hook = this.bridge.field(i);
			this.advice.merge(site.type().replace('.', '/'),
					Advice.withCustomMapping().bind(Advices.Hook.class, hook).to(site.advice()).on(site.methods()),
					AsmVisitorWrapper.Compound::new);
			loadIfInJdk(site.type());
		}
	}

	/** A class that is loaded by now fails the start if it cannot be instrumented. */
	private static void loadIfInJdk(String type) {
		try {
			Class.forName(type, false, ClassLoader.getPlatformClassLoader());
		}
		catch (ClassNotFoundException ex) {
			// It is a library's, and is instrumented if it is ever loaded.
		}
	}

	void install() throws ReflectiveOperationException, UnmodifiableClassException {
		for (int i = 0; i < this.sites.size(); i++) {
			this.bridge.field(i).set(null, this.sites.get(i).hook());
		}
		this.failure = null;
		this.instrumentation.addTransformer(this, true);
		try {
			retransform();
			RuntimeException failure = this.failure;
			if (failure != null) {
				throw failure;
			}
		}
		catch (RuntimeException | LinkageError ex) {
			remove();
			throw ex;
		}
	}

	/** Leaves nothing in the JDK that refers to our class loader. */
	void remove() throws ReflectiveOperationException, UnmodifiableClassException {
		this.instrumentation.removeTransformer(this);
		for (int i = 0; i < this.sites.size(); i++) {
			this.bridge.field(i).set(null, null);
		}
		retransform();
	}

	private void retransform() throws UnmodifiableClassException {
		this.instrumentation.retransformClasses(Stream.<Class<?>>of(this.instrumentation.getAllLoadedClasses())
			.filter((type) -> this.advice.containsKey(type.getName().replace('.', '/')))
			.toArray(Class<?>[]::new));
	}

	@Override
	public byte @Nullable [] transform(@Nullable ClassLoader loader, @Nullable String internalName,
			@Nullable Class<?> loaded, @Nullable ProtectionDomain domain, byte[] bytes) {
		AsmVisitorWrapper visitor = this.advice.get(internalName);
		if (visitor == null || internalName == null) {
			return null;
		}
		try {
			// The given bytes come first, since they have what other agents have added.
			String name = internalName.replace('/', '.');
			ClassFileLocator classes = new ClassFileLocator.Compound(ClassFileLocator.Simple.of(name, bytes),
					ClassFileLocator.ForClassLoader.of(loader));
			TypePool types = TypePool.Default.WithLazyResolution.of(classes);
			// Supertypes are not read, since one that an agent has added may have no
			// file.
			return new ByteBuddy().with(MethodGraph.Compiler.ForDeclaredMethods.INSTANCE)
				.with(TypeValidation.DISABLED)
				.decorate(types.describe(name).resolve(), classes)
				.visit(visitor)
				.make(types)
				.getBytes();
		}
		catch (RuntimeException ex) {
			this.failure = ex;
			return null;
		}
	}

}
