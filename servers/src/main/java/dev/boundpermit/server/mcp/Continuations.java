package dev.boundpermit.server.mcp;

import dev.boundpermit.core.internal.io.Uninterruptibles;
import dev.boundpermit.server.mcp.wire.RpcException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/**
 * The permitted calls whose server has asked the client for input. The client gets a random {@code
 * requestState} of the gateway's, which works once, and only for the same tool and arguments.
 */
final class Continuations implements AutoCloseable {
  /** The request that brings the input. */
  record Next(ClientRequest request, ToolRequest call) {}

  /** One call's wait for its next request. */
  final class Expected implements AutoCloseable {
    final String state = UUID.randomUUID().toString();

    private final ToolRequest call;
    private final CompletableFuture<Next> next = new CompletableFuture<>();

    private Expected(ToolRequest call) {
      this.call = call;
    }

    Optional<Next> await(Duration timeout) {
      try {
        return Optional.of(Uninterruptibles.uninterruptibly(next, timeout));
      } catch (CancellationException | ExecutionException | TimeoutException e) {
        // A request that came at this very moment must still be answered.
        return next.cancel(false) ? Optional.empty() : Optional.of(next.join());
      }
    }

    @Override
    public void close() {
      expected.remove(state);
      next.cancel(false);
    }
  }

  private final Map<String, Expected> expected = new ConcurrentHashMap<>();
  private volatile boolean isClosed;

  Expected expect(ToolRequest call) {
    Expected one = new Expected(call);
    expected.put(one.state, one);
    if (isClosed) {
      one.close();
    }
    return one;
  }

  /** Hands a request to the call that it continues, or throws {@link RpcException}. */
  void resume(ClientRequest request, ToolRequest call) {
    Expected one =
        call.message().params().get(ToolRequest.STATE) instanceof String state
            ? expected.get(state)
            : null;
    if (one == null
        || !one.call.isContinuedBy(call)
        || !one.next.complete(new Next(request, call))) {
      throw new RpcException(
          RpcException.INVALID_PARAMS,
          "no call with this requestState, this tool and these arguments is waiting for input");
    }
  }

  boolean isEmpty() {
    return expected.isEmpty();
  }

  @Override
  public void close() {
    isClosed = true;
    expected.values().forEach(Expected::close);
  }
}
