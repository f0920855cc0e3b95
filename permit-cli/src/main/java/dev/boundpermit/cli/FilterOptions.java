package dev.boundpermit.cli;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.server.log.RulingRecorder;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.http.GateListener;
import dev.boundpermit.verifier.http.PermitGate;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of {@code serve} that are the gate's settings, which the servlet filter has too. */
final class FilterOptions {
  @Option(
      names = "--open",
      paramLabel = "ROUTE",
      description = "A route that needs no permit, such as 'GET /health' or '/docs/**'.")
  private List<String> open = new ArrayList<>();

  @Option(
      names = "--protect",
      paramLabel = "PATH",
      description = "Demand permits only under these paths. Default: everywhere.")
  private List<String> protect = new ArrayList<>();

  @Option(
      names = "--public-origin",
      paramLabel = "URL",
      description =
          "What callers address, if another proxy stands in front, such as https://api.example/pay.")
  private @Nullable URI publicOrigin;

  @Option(
      names = "--effected",
      split = ",",
      paramLabel = "STATUS",
      description = "The statuses that mean that it was done. Default: every 2xx but 202.")
  private List<Integer> effected = new ArrayList<>();

  @Option(
      names = "--nothing-done",
      split = ",",
      paramLabel = "STATUS",
      description = "The statuses that the upstream sends only when it did nothing.")
  private List<Integer> nothingDone = new ArrayList<>();

  @Option(
      names = "--repeat-field",
      split = ",",
      paramLabel = "NAME",
      description = "Another response field that a repeat gets.")
  private List<String> repeatFields = new ArrayList<>();

  @Mixin private BodyTimeoutOption bodyTimeout;

  @Option(names = "--report-only", description = "Protect NOTHING, and only log each verdict.")
  private boolean reportOnly;

  Duration bodyTimeout() {
    return bodyTimeout.value();
  }

  boolean isReportOnly() {
    return reportOnly;
  }

  PermitGate gate(PermitVerifier verifier, GateListener meters) {
    PermitGate.Builder gate =
        PermitGate.builder(verifier)
            .open(open.toArray(String[]::new))
            .protect(protect.toArray(String[]::new))
            .effectedStatuses(effected)
            .nothingDoneStatuses(nothingDone)
            .repeatFields(repeatFields.toArray(String[]::new))
            .bodyTimeout(bodyTimeout())
            .listener(new RulingRecorder())
            .listener(meters)
            .reportOnly(reportOnly);
    if (publicOrigin != null) {
      gate.publicOrigin(publicOrigin);
    }
    try {
      return gate.build();
    } catch (IllegalStateException e) {
      throw new FormatException(Objects.toString(e.getMessage()), e);
    }
  }
}
