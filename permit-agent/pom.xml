<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.boundpermit</groupId>
    <artifactId>boundpermit</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>permit-agent</artifactId>
  <name>permit-agent</name>
  <description>The agent's side: asks the decider, waits for a person, acts at most once, and reports.</description>

  <dependencies>
    <dependency>
      <groupId>dev.boundpermit</groupId>
      <artifactId>permit-issuer</artifactId>
    </dependency>
    <!-- Only for a decider in the agent's own process. -->
    <dependency>
      <groupId>dev.boundpermit</groupId>
      <artifactId>permit-decider</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>dev.boundpermit</groupId>
      <artifactId>permit-verifier</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
