# The permit command, for a container with a read-only root. docs/operations.md says how to run it.
# Build the jar first: mvn package -DskipTests -pl permit-cli -am

# SQLite's driver and Corretto's provider would unpack their native libraries into a temporary
# folder at each start. A read-only root has none, and Docker mounts a tmpfs noexec.
FROM eclipse-temurin:25-jdk AS unpack
COPY permit-cli/target/permit.jar /opt/permit/permit.jar
WORKDIR /opt/unpacked
RUN jar xf /opt/permit/permit.jar "org/sqlite/native/Linux/$(uname -m)" com/amazon/corretto \
    && find . -name '*.so' -exec mv {} /opt/permit \; \
    && chmod -R a+rX,go-w /opt/permit

FROM eclipse-temurin:25-jre
COPY --from=unpack /opt/permit /opt/permit
# There is no VOLUME: an anonymous one would let a store vanish with its container.
RUN install -d -o 10001 -g 10001 -m 0700 /data
USER 10001:10001
WORKDIR /data
ENV LC_ALL=C.UTF-8

# With no shell in between, Java gets SIGTERM itself, and finishes the requests that it has begun.
# The heap's default, a quarter of the memory limit, would leave most of that limit unused.
ENTRYPOINT ["java", \
    "-XX:MaxRAMPercentage=60", \
    "-XX:+ExitOnOutOfMemoryError", \
    "-Djava.library.path=/opt/permit", \
    "-Dorg.sqlite.lib.path=/opt/permit", \
    "-Dcom.amazon.corretto.crypto.provider.useExternalLib=true", \
    "-jar", "/opt/permit/permit.jar"]
CMD ["--help"]
