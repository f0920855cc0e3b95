package dev.boundpermit.springai;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.ToolCallbackProvider;
import org.springframework.ai.tool.function.FunctionToolCallback;
import org.springframework.ai.tool.resolution.ToolCallbackResolver;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

class WrappedToolsOnlyTest {
  @EnableAutoConfiguration
  static class Usual {}

  @EnableAutoConfiguration(exclude = WrappedToolsOnly.class)
  static class OptedOut {}

  @ParameterizedTest
  @ValueSource(classes = {Usual.class, OptedOut.class})
  void aBeanThatIsNotWrappedCannotBeReachedByItsName(Class<?> application, @TempDir Path folder)
      throws IOException {
    try (Desk desk = new Desk(folder);
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
      context.register(application);
      context.registerBean(
          "raw", ToolCallbackProvider.class, () -> ToolCallbackProvider.from(tool("wipe")));
      context.registerBean(
          "wrapped",
          ToolCallbackProvider.class,
          () -> PermitTools.of(desk.agent).wrap(tool("pay")));
      context.refresh();
      ToolCallbackResolver resolver = context.getBean(ToolCallbackResolver.class);
      assertThat(resolver.resolve("pay")).isInstanceOf(PermitToolCallback.class);
      assertThat(resolver.resolve("wipe") != null).isEqualTo(application == OptedOut.class);
    }
  }

  private static ToolCallback tool(String name) {
    return FunctionToolCallback.builder(name, () -> "done").description("Acts.").build();
  }
}
