package dev.boundpermit.cli;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.verifier.Reservations;
import dev.boundpermit.verifier.store.StoredReservation;
import java.util.Optional;
import picocli.CommandLine.Parameters;

/** Names one record of a store. */
final class RecordName {
  @Parameters(index = "0", paramLabel = "ISSUER", description = "The permit's iss.")
  private String issuer;

  @Parameters(
      index = "1",
      paramLabel = "ID",
      description = "The permit's jti. Put -- before ISSUER if it starts with a hyphen.")
  private String id;

  Optional<StoredReservation> findIn(Reservations reservations, Terminal terminal) {
    Optional<StoredReservation> found = reservations.find(issuer, id);
    if (found.isEmpty()) {
      terminal.warn(
          "there is no record of "
              + quote(id)
              + " from "
              + quote(issuer)
              + ": it was never used here, or was settled and purged");
    }
    return found;
  }
}
