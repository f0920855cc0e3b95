package dev.boundpermit.server.mcp.upstream;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.server.mcp.wire.LineReader;
import dev.boundpermit.server.mcp.wire.Message;
import dev.boundpermit.server.mcp.wire.Outline;
import dev.boundpermit.server.mcp.wire.RpcException;
import java.util.Map;

/** Carries messages to a server and back. The ids of the gateway's requests count from 1. */
interface Link {
  /** Stands for no request. */
  long UNRELATED = 0;

  /** Is told what comes back, on the link's own threads. */
  interface Listener {
    /** Takes a message, which came on the stream of the request {@code related}. */
    void received(Message message, long related);

    void unreadable(RpcException why, Outline outline, long related);

    void failed(long id, NoAnswerException why);

    void ended(String why);

    default LineReader.Receiver receiverFor(long related) {
      return new LineReader.Receiver() {
        @Override
        public void received(Message message) {
          Listener.this.received(message, related);
        }

        @Override
        public void unreadable(RpcException why, Outline outline) {
          Listener.this.unreadable(why, outline, related);
        }
      };
    }
  }

  /** Sends a request once, and does not wait. The headers are for HTTP. */
  void request(long id, Message request, Map<String, String> headers);

  /** Sends a notification or a response, ahead of any request that is sent later. */
  void tell(Message message);

  /** Tells the server that a request's answer is not wanted. */
  default void cancel(long id, boolean stateless) {
    tell(Message.notification("notifications/cancelled", JsonValues.members("requestId", id)));
  }

  /** Frees what a request holds. */
  default void release(long id) {}

  /** Ends the process or the session, and waits for that. */
  void close();
}
