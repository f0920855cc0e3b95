package dev.boundpermit.testvectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaTest {
  private static final Schema TRUST = schema("trust");
  private static final Schema CASE = schema("case");

  @Test
  void everyCaseFits() {
    Vectors.generate()
        .forEach(
            (name, text) -> assertThat(CASE.validate(text, InputFormat.JSON)).as(name).isEmpty());
  }

  @ParameterizedTest
  @CsvSource({
    "\"step\":7,\"step\":14",
    "content-mismatch,other",
    "\"reason\",\"why\"",
    "\"audience\",\"aud\"",
    "\"headers\",\"fields\"",
    "reference,theirs"
  })
  void aBrokenCaseDoesNot(String good, String bad) throws IOException {
    assertThat(
            CASE.validate(
                Files.readString(Path.of("cases/V01.json")).replace(good, bad), InputFormat.JSON))
        .isNotEmpty();
  }

  @Test
  void theCaseSchemaKnowsEveryReason() throws IOException {
    assertThat(Files.readString(Path.of("../schemas/case.schema.json")))
        .contains(Arrays.stream(Reason.values()).map(reason -> '"' + reason.code() + '"').toList());
  }

  /** Each setting gets each value, and the schema must judge it as the loader does. */
  @Test
  void theTrustSchemaAndTheLoaderAgree() {
    List<Object> values =
        JsonTrees.array(
            JsonTrees.ABSENT,
            null,
            true,
            -1,
            0,
            1,
            2,
            60,
            61,
            3600,
            3601,
            86_401,
            "",
            "x",
            "/x",
            "1.5",
            "form",
            "value",
            "bytes",
            "application/json",
            "application/a+json",
            "strings",
            "status-checked",
            "https://a.example/x",
            "http://a.example/x",
            "http://127.0.0.1:1/x",
            "2030-01-01T00:00:00Z",
            "PUT /x",
            JsonTrees.array(),
            JsonTrees.array("a"),
            JsonTrees.array("a b"),
            JsonTrees.array(404),
            JsonTrees.array(199),
            JsonTrees.object());
    String type = "action_types " + Baseline.NOTE + ' ';
    String limit = "issuers 0 may_grant " + Baseline.TRANSFER + " 0 ";
    List<String> paths =
        new ArrayList<>(
            List.of(
                "audience",
                "clock_skew_seconds",
                "presenter_keys",
                "presenter_jwks_uri",
                "issuers",
                "other"));
    Stream.of(
            "route",
            "query",
            "query_lists",
            "headers",
            "content_type",
            "nothing_done",
            "read_only",
            "body",
            "decimals",
            "max_lifetime_seconds",
            "mandate_optional",
            "allow_type_member",
            "other")
        .forEach(name -> paths.add(type + name));
    Stream.of(
            "issuer",
            "keys",
            "jwks_uri",
            "not_after",
            "min_currentness",
            "may_grant",
            "status_uri_prefix",
            "status_max_age_seconds",
            "other",
            "keys 0 d",
            "keys 0 crv",
            "keys 0 x")
        .forEach(name -> paths.add("issuers 0 " + name));
    Stream.of("at", "action_at", "each", "optional", "nullable", "one_of", "other")
        .forEach(name -> paths.add(limit + name));
    Stream.of(
            "name",
            "version",
            "mode",
            "limits",
            "other",
            "limits " + Baseline.TRANSFER,
            "limits " + Baseline.TRANSFER + " 0 action_at")
        .forEach(name -> paths.add("rules 0 " + name));
    List<String> disagreements = new ArrayList<>();
    for (String path : paths) {
      for (Object value : values) {
        String text =
            JsonTrees.write(new RequestDraft("").capped("observe", "1").trust(path, value).trust);
        if (TRUST.validate(text, InputFormat.JSON).isEmpty()
            != (catchThrowable(() -> Trust.parseJson(text)) == null)) {
          disagreements.add(path + " = " + JsonTrees.write(value));
        }
      }
    }
    assertThat(disagreements).isEmpty();
  }

  private static Schema schema(String name) {
    SchemaRegistry registry =
        SchemaRegistry.withDefaultDialect(
            SpecificationVersion.DRAFT_2020_12, builder -> builder.schemas(SchemaTest::read));
    return registry.getSchema(
        SchemaLocation.of("https://schemas.invalid/" + name + ".schema.json"));
  }

  private static String read(String url) {
    try {
      return url.startsWith("https://schemas.invalid/")
          ? Files.readString(Path.of("../schemas", url.substring(url.lastIndexOf('/') + 1)))
          : null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
