package dev.boundpermit.server.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.internal.io.DaemonThreads;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ServiceAddressesTest {
  private final CompletableFuture<List<InetAddress>> answer = new CompletableFuture<>();

  @Test
  void aSilentResolverHoldsNoActionPastItsTime() throws Exception {
    ServiceAddresses addresses =
        new ServiceAddresses(answer::join, work -> DaemonThreads.start("test", work));

    assertThatThrownBy(() -> addresses.get(Duration.ofMillis(1)))
        .isInstanceOf(TimeoutException.class);
    answer.complete(List.of(InetAddress.getLoopbackAddress()));
    assertThat(addresses.get(Duration.ofSeconds(50))).isEqualTo(answer.join());
  }

  @Test
  void anUnknownNameIsTheCause() {
    UnknownHostException unknown = new UnknownHostException("api");
    ServiceAddresses addresses =
        new ServiceAddresses(
            () -> {
              throw unknown;
            },
            Runnable::run);

    assertThatThrownBy(() -> addresses.get(Duration.ofSeconds(50))).isSameAs(unknown);
  }
}
