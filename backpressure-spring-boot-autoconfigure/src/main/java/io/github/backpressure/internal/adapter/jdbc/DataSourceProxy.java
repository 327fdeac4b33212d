package io.github.backpressure.internal.adapter.jdbc;

import org.springframework.aop.RawTargetAccess;
import org.springframework.core.InfrastructureProxy;

/**
 * Lets a transaction be shared between a data source's proxy and code that holds its
 * target.
 */
public interface DataSourceProxy extends InfrastructureProxy, RawTargetAccess {

	/** Declared here, or Spring AOP would return the proxy in place of the target. */
	@Override
	Object getWrappedObject();

}
