package dev.boundpermit.spring;

import dev.boundpermit.verifier.AuditFailure;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.core.io.Resource;
import org.springframework.util.unit.DataSize;

/**
 * The settings.
 *
 * @param trust The trust file, JSON or YAML, such as file:trust.yaml or classpath:trust.yaml.
 *     Required, unless you define a Trust bean.
 * @param reloadTrust Whether a trust file named with file: is read again when it changes.
 * @param store Where permits are used up: datasource (the application's PostgreSQL, MySQL or
 *     MariaDB), jdbc:sqlite:FILE, a redis:// URL, or memory (for tests). Required, unless you
 *     define a ConsumeStore bean.
 * @param confirmationKey The private key that signs confirmations, JWK or PEM. Without one there
 *     are none.
 * @param confirmationSigner The name of a Signer bean that signs confirmations, in place of the
 *     confirmation key.
 * @param protect Paths under which permits are demanded, as callers write them. Default: all.
 * @param open Routes that need no permit, such as "GET /actuator/health/**".
 * @param publicOrigin What callers address if a proxy is in front, such as https://api.example/pay.
 * @param reportOnly Whether to protect nothing, and only record verdicts.
 * @param effectedStatuses Statuses that mean that the action was carried out. Default: every 2xx
 *     but 202.
 * @param nothingDoneStatuses Statuses that the application sends only when it has done nothing.
 * @param repeatFields Further response fields that a repeat gets.
 * @param maxBody The largest body of a request that needs a permit.
 * @param maxStoredResponse The largest response that is kept for repeats.
 * @param bodyTimeout How long a request's body may take to arrive.
 * @param bodyThreads How many of the container's threads may wait for the bodies of signed
 *     requests.
 * @param hangUpTimeout In WebFlux, how long a handler may go on after its caller has hung up.
 * @param storeDeadline How long a request waits for the store, and for the audit log.
 * @param retention How long a settled record is kept.
 * @param createTables Whether missing tables are created, and those of an earlier release migrated.
 * @param assumeDurable Whether to take your word for the settings of a Redis server that will not
 *     show them.
 * @param filterOrder The filter's order. Default: ten after Spring Security's.
 * @param auditFile The path of a signed log of every verdict. Each instance needs its own.
 * @param auditKey The private key that signs the log. Default: the confirmation key.
 * @param auditSigner The name of a Signer bean that signs the log, in place of the audit key.
 * @param auditCheckpoints The path to which checkpoints are appended. Default: beside the log.
 * @param auditRollOver The size from which the log begins a new file.
 * @param auditConsole Whether each event is printed as a line of JSON.
 * @param auditStrangers How many requests a minute that do not pass step 8 get an event.
 * @param onAuditFailure Whether requests stop or continue while the log is failing.
 * @param recordFile The path of a recording of whole requests, with their bodies, for a replay.
 * @param recordMax The size at which the recording stops.
 */
@ConfigurationProperties(prefix = "boundpermit", ignoreUnknownFields = false)
record PermitProperties(
    @Nullable Resource trust,
    @DefaultValue("true") boolean reloadTrust,
    @Nullable String store,
    @Nullable Resource confirmationKey,
    @Nullable String confirmationSigner,
    @DefaultValue List<String> protect,
    @DefaultValue List<String> open,
    @Nullable URI publicOrigin,
    @DefaultValue("false") boolean reportOnly,
    @DefaultValue List<Integer> effectedStatuses,
    @DefaultValue List<Integer> nothingDoneStatuses,
    @DefaultValue List<String> repeatFields,
    @DefaultValue("1MB") DataSize maxBody,
    @DefaultValue("256KB") DataSize maxStoredResponse,
    @DefaultValue("10s") Duration bodyTimeout,
    @DefaultValue("100") int bodyThreads,
    @DefaultValue("5s") Duration hangUpTimeout,
    @DefaultValue("1500ms") Duration storeDeadline,
    @DefaultValue("24h") Duration retention,
    @DefaultValue("true") boolean createTables,
    @DefaultValue("false") boolean assumeDurable,
    @Nullable Integer filterOrder,
    @Nullable String auditFile,
    @Nullable Resource auditKey,
    @Nullable String auditSigner,
    @Nullable String auditCheckpoints,
    @DefaultValue("256MB") DataSize auditRollOver,
    @DefaultValue("false") boolean auditConsole,
    @DefaultValue("60") int auditStrangers,
    @DefaultValue("stop") AuditFailure onAuditFailure,
    @Nullable String recordFile,
    @DefaultValue("1GB") DataSize recordMax) {

  /** The store's URL may hold a password. */
  @Override
  public String toString() {
    return "PermitProperties";
  }
}
