package dev.boundpermit.verifier.testing;

import dev.boundpermit.verifier.store.ConsumeStore;
import java.lang.reflect.Proxy;
import java.util.function.Function;

/** Makes a real store with one method replaced by a test's code. */
public final class ChangedStore {
  private ChangedStore() {}

  public static ConsumeStore of(
      ConsumeStore real, String method, Function<Object[], Object> instead) {
    return (ConsumeStore)
        Proxy.newProxyInstance(
            ChangedStore.class.getClassLoader(),
            new Class<?>[] {ConsumeStore.class},
            (self, called, arguments) ->
                called.getName().equals(method)
                    ? instead.apply(arguments)
                    : called.invoke(real, arguments));
  }
}
