package dev.boundpermit.issuer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.jws.StatusList;
import dev.boundpermit.core.key.SigningKey;
import java.io.IOException;
import java.math.BigInteger;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatusRegistryTest {
  private static final URI BASE = URI.create("https://issuer.example/status");
  private static final Instant NOW = Instant.ofEpochSecond(1_790_000_000);
  private static final SigningKey KEY = SigningKey.generate();

  @TempDir Path folder;
  @AutoClose private StatusRegistry registry;

  @BeforeEach
  void open() {
    registry = StatusRegistry.sqlite(folder.resolve("status.db"), BASE);
  }

  @Test
  void eachKindOfRevocationHitsItsPermitsAloneAndOutlastsARestart() throws IOException {
    List<MintedPermit> permits =
        List.of(
            mint(grant().id("x' OR 1=1 --")),
            mint(grant().policyVersion("v1")),
            mint(grant().policyVersion("v1").mandate("payment", "m-1", "d")),
            mint(grant().policyVersion("v2").mandate("payment", "m-2", "d")));
    assertThat(permits).map(this::statusOf).containsOnly(0);
    assertThat(
            List.of(
                registry.revokePermit("x' OR 1=1 --"),
                registry.revokeMandate("m-1"),
                registry.revokePolicyVersion("v1"),
                registry.revokePermit("%")))
        .containsExactly(1L, 1L, 2L, 0L);
    registry.close();
    registry = StatusRegistry.sqlite(folder.resolve("status.db"));
    assertThat(permits).map(this::statusOf).containsExactly(1, 1, 3, 0);
    assertThat(registry.revokeAll()).isEqualTo(4);
    assertThat(permits).map(this::statusOf).containsExactly(1, 1, 3, 1);
    assertThat(statusOf(mint(grant()))).isZero();
  }

  @Test
  void twoWritersNeverShareAnEntry() throws IOException {
    try (StatusRegistry second = StatusRegistry.sqlite(folder.resolve("status.db"))) {
      List<PermitIssuer> issuers = List.of(issuer(registry, NOW), issuer(second, NOW));
      assertThat(
              IntStream.range(0, 100)
                  .parallel()
                  .mapToObj(i -> place(issuers.get(i % 2).mint(grant().build()))))
          .doesNotHaveDuplicates();
    }
  }

  @Test
  void aPermitThatIsForgottenStaysRevokedAndKeepsItsEntry() {
    Instant past = Instant.ofEpochSecond(1_000_000_000);
    MintedPermit old = issuer(registry, past).mint(grant().build());
    assertThat(registry.revokeAll()).isOne();
    MintedPermit later = issuer(registry, past.plusSeconds(86_461)).mint(grant().build());
    assertThat(registry.revokePermit(old.id())).isZero();
    assertThat(List.of(old, later)).map(this::statusOf).containsExactly(1, 0);
  }

  @Test
  void aClockFarAheadForgetsNoLivePermit() {
    MintedPermit live = issuer(registry, Instant.now()).mint(grant().build());
    var unused = issuer(registry, Instant.now().plus(Duration.ofDays(9))).mint(grant().build());
    assertThat(registry.revokePermit(live.id())).isOne();
  }

  @Test
  void onlyItsOwnListsAreSigned() {
    String name = nameOf(mint(grant()));
    PermitIssuer issuer = issuer(registry, NOW);
    CompactJws list = CompactJws.parse(issuer.statusList(name).orElseThrow(), JsonLimits.DEFAULT);
    assertThat(list.isSignedBy(KEY.verificationKey())).isTrue();
    assertThat(list.header()).containsEntry("typ", "statuslist+jwt");
    assertThat(list.claims())
        .containsEntry("sub", BASE + "/" + name)
        .containsEntry("ttl", BigInteger.TEN)
        .containsEntry("iat", BigInteger.valueOf(NOW.getEpochSecond()));
    assertThat(
            List.of(
                "",
                "0",
                name + "0",
                name.replace("-0", "-1"),
                name.replace("-0", "--0"),
                "x" + name))
        .flatMap(other -> issuer.statusList(other).stream().toList())
        .isEmpty();
    try (StatusRegistry anew = StatusRegistry.sqlite(folder.resolve("anew.db"), BASE)) {
      var unused = issuer(anew, NOW).mint(grant().build());
      assertThat(issuer(anew, NOW).statusList(name)).isEmpty();
    }
  }

  @Test
  void formatVersionOneOpensAndGoesOnIntoASecondList() throws Exception {
    registry.close();
    sql(
        "old.db",
        new String(getClass().getResourceAsStream("status-version-1.sql").readAllBytes(), UTF_8));
    registry = StatusRegistry.sqlite(folder.resolve("old.db"), BASE);
    List<MintedPermit> permits =
        List.of(mint(grant().policyVersion("v1")), mint(grant().policyVersion("v1")));
    assertThat(permits)
        .map(StatusRegistryTest::nameOf)
        .containsExactly("00112233aabbccdd-0", "00112233aabbccdd-1");
    assertThat(registry.revokeMandate("m-1")).isOne();
    assertThat(IntStream.range(0, 3).map(list("00112233aabbccdd-0")::get)).containsExactly(1, 3, 0);
    assertThat(registry.revokePolicyVersion("v1")).isEqualTo(3);
    assertThat(permits).map(this::statusOf).containsOnly(1);
  }

  @Test
  void whatIsWrongIsNamedAndNothingIsMinted() throws Exception {
    assertThatThrownBy(
            () -> PermitIssuer.builder().issuer("i").key(KEY).build().mint(grant().build()))
        .hasMessage("statusRegistry is not set");
    assertThatThrownBy(() -> StatusRegistry.sqlite(folder.resolve("typo.db")))
        .isInstanceOf(NoSuchFileException.class);
    assertThatThrownBy(
            () ->
                StatusRegistry.sqlite(folder.resolve("a.db"), URI.create("http://issuer.example")))
        .hasMessageContaining("https");
    assertThatThrownBy(
            () ->
                StatusRegistry.sqlite(
                    folder.resolve("status.db"), URI.create("https://other.example")))
        .hasMessageContaining("published under " + BASE);
    sql("other.db", "CREATE TABLE other (a)");
    assertThatThrownBy(() -> StatusRegistry.sqlite(folder.resolve("other.db")))
        .hasMessageContaining("not a status registry");
    sql("status.db", "UPDATE boundpermit_status_registry SET format_version = 2");
    assertThatThrownBy(() -> mint(grant()))
        .isInstanceOf(StatusRegistryException.class)
        .hasMessageContaining("format version 1");
  }

  private void sql(String file, String script) throws SQLException {
    try (Connection connection =
            DriverManager.getConnection("jdbc:sqlite:" + folder.resolve(file));
        Statement statement = connection.createStatement()) {
      statement.executeUpdate(script);
    }
  }

  private static Grant.Builder grant() {
    return Grant.builder()
        .subject("agent")
        .audience("api")
        .presenter(KEY.verificationKey())
        .action("pay", Action.parse("{}"))
        .statusChecked();
  }

  private static PermitIssuer issuer(StatusRegistry registry, Instant now) {
    return PermitIssuer.builder()
        .issuer("bank")
        .key(KEY)
        .statusRegistry(registry)
        .clock(Clock.fixed(now, ZoneOffset.UTC))
        .build();
  }

  private MintedPermit mint(Grant.Builder grant) {
    return issuer(registry, NOW).mint(grant.build());
  }

  private static Map<?, ?> place(MintedPermit permit) {
    return (Map<?, ?>)
        ((Map<?, ?>) CompactJws.parse(permit.token(), JsonLimits.DEFAULT).claims().get("status"))
            .get("status_list");
  }

  private static String nameOf(MintedPermit permit) {
    return place(permit).get("uri").toString().replace(BASE + "/", "");
  }

  private StatusList list(String name) {
    return StatusList.read(
        CompactJws.parse(issuer(registry, NOW).statusList(name).orElseThrow(), JsonLimits.DEFAULT)
            .claims()
            .get("status_list"));
  }

  private int statusOf(MintedPermit permit) {
    return list(nameOf(permit)).get(((BigInteger) place(permit).get("idx")).intValue());
  }

  @Test
  void aListIsSignedWhileAnotherProcessWrites() throws SQLException {
    MintedPermit permit = mint(grant());
    assertThat(
            List.of(
                registry.revokeEntry(BASE + "/" + nameOf(permit), 1),
                registry.revokeEntry(BASE + "/" + nameOf(permit), 0)))
        .containsExactly(0L, 1L);
    try (Connection writer =
            DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("status.db"));
        Statement statement = writer.createStatement()) {
      statement.execute("BEGIN IMMEDIATE");
      assertThat(statusOf(permit)).isOne();
    }
  }
}
