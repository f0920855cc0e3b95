<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.boundpermit</groupId>
    <artifactId>boundpermit</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>permit-testvectors</artifactId>
  <description>Language-neutral conformance cases, and their runner.</description>

  <dependencies>
    <dependency>
      <groupId>dev.boundpermit</groupId>
      <artifactId>permit-verifier</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.boundpermit</groupId>
      <artifactId>permit-issuer</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.boundpermit</groupId>
      <artifactId>permit-store-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.networknt</groupId>
      <artifactId>json-schema-validator</artifactId>
      <version>2.0.8</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>cases</directory>
        <targetPath>dev/boundpermit/testvectors/cases</targetPath>
      </resource>
    </resources>
  </build>

  <profiles>
    <!-- Mutates permit-verifier. It runs here because most of the verifier's tests are vectors. -->
    <profile>
      <id>mutation</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.pitest</groupId>
            <artifactId>pitest-maven</artifactId>
            <version>1.30.2</version>
            <dependencies>
              <dependency>
                <groupId>org.pitest</groupId>
                <artifactId>pitest-junit5-plugin</artifactId>
                <version>1.2.3</version>
              </dependency>
            </dependencies>
            <configuration>
              <crossModule>true</crossModule>
              <targetClasses>
                <param>dev.boundpermit.verifier.*</param>
              </targetClasses>
              <!-- Its tests need a server, and are in another module. -->
              <excludedClasses>
                <param>dev.boundpermit.verifier.store.Postgres</param>
              </excludedClasses>
              <targetTests>
                <param>dev.boundpermit.*Test</param>
              </targetTests>
              <excludedGroups>
                <group>slow</group>
              </excludedGroups>
              <additionalClasspathElements>
                <element>${project.basedir}/../permit-verifier/target/test-classes</element>
                <element>${project.basedir}/../permit-store-testkit/target/test-classes</element>
              </additionalClasspathElements>
              <threads>2</threads>
              <mutationThreshold>90</mutationThreshold>
              <outputFormats>
                <format>HTML</format>
                <format>XML</format>
              </outputFormats>
            </configuration>
            <executions>
              <execution>
                <phase>test</phase>
                <goals>
                  <goal>mutationCoverage</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
