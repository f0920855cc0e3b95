package dev.boundpermit.springai;

import org.jspecify.annotations.Nullable;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.resolution.ToolCallbackResolver;
import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Keeps a model from reaching a tool that is not wrapped. When a model names a tool that it was not
 * offered, Spring AI can look for it among the application's beans, which include every MCP
 * server's tools. A tool that was left out for having no policy would then run with no decision.
 *
 * <p>Spring Boot loads this as an auto-configuration. Without Boot, declare it as a bean.
 */
public final class WrappedToolsOnly implements BeanPostProcessor {
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

  /** Creates it. */
  public WrappedToolsOnly() {}

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    return bean instanceof ToolCallbackResolver resolver ? new Resolver(resolver) : bean;
  }

  private record Resolver(ToolCallbackResolver all) implements ToolCallbackResolver {
    @Override
    public @Nullable ToolCallback resolve(String name) {
      ToolCallback found = all.resolve(name);
      if (found == null || found instanceof PermitToolCallback) {
        return found;
      }
      LOG.log(
          System.Logger.Level.WARNING,
          "the tool "
              + found.getToolDefinition().name()
              + " was asked for by name, and is refused, because it is not wrapped by PermitTools");
      return null;
    }
  }
}
