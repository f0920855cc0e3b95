<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.boundpermit</groupId>
    <artifactId>boundpermit</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>permit-core</artifactId>
  <name>permit-core</name>
  <description>The formats that issuers and recipients share: keys, actions and requests.</description>

  <dependencies>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcprov-jdk18on</artifactId>
    </dependency>
    <dependency>
      <groupId>com.nimbusds</groupId>
      <artifactId>nimbus-jose-jwt</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.yaml</groupId>
      <artifactId>snakeyaml</artifactId>
      <version>2.5</version>
    </dependency>
    <dependency>
      <groupId>software.amazon.cryptools</groupId>
      <artifactId>AmazonCorrettoCryptoProvider</artifactId>
      <classifier>${corretto.platform}</classifier>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <!-- The run before this one has Corretto's provider. -->
          <execution>
            <id>on-bouncycastle</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <includes>
                <include>EdgeSignaturesTest</include>
                <include>KeysTest</include>
              </includes>
              <reportNameSuffix>bouncycastle</reportNameSuffix>
              <systemPropertyVariables>
                <boundpermit.corretto>false</boundpermit.corretto>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
