package dev.boundpermit.cli.openapi;

import static dev.boundpermit.cli.openapi.Deployment.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayoutTest {
  @TempDir Path folder;

  private static String api(String path, String operation) {
    return """
        openapi: 3.0.3
        paths:
          /other: {get: {}}
          "%s": {post: {operationId: a, %s}}
        components:
          securitySchemes:
            inQuery: {type: apiKey, in: query, name: key}
            inHeader: {type: apiKey, in: header, name: X-Key}
            inCookie: {type: apiKey, in: cookie, name: session}
        """
        .formatted(
            path,
            operation.replaceAll(
                "BODY\\((.*)\\)",
                "requestBody: {required: true, content: {application/json: {schema: {type: object, $1}}}}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          /a/{id}      | BODY(required: [id], properties: {id: {type: integer}})    | /a/7      | {"id": 7}       | body_repeats: [id]
          /a/{id}      | BODY(required: [id], properties: {id: {readOnly: true}})   | /a/7      | {}              | body: value
          /a/{user}    | BODY(properties: {user: {type: object}})                   | /a/7      | {"user": {}}    | {path_user}
          /a/{user_id} | BODY(required: [userId])                                   | /a/7      | {"userId": 8}   | {path_user_id}
          /a/{id}      | parameters: [{name: id, in: query}]                        | /a/7?id=8 |                 | {path_id}", query: [id]
          /{id}/b/{id} | summary: twice                                             | /7/b/8    |                 | /{id}/b/{path_id}
          /a/{my id}   | summary: odd                                               | /a/7      |                 | {my_id}
          /café 100%   | summary: odd                                               | /caf%C3%A9%20100%25 |       | /caf%C3%A9%20100%25
          /a           | parameters: [{name: q, in: query}], BODY(required: [q])    | /a        | {"q": 1}        | refused: the query parameter "q"
          /a           | parameters: [{name: q, in: header}], BODY(properties: {q: {}}) | /a    | {}              | refused: a body with the member "q"
          /a           | parameters: [{name: a_b, in: query}, {name: aB, in: query, required: true}] | /a?aB=1 | | query: [aB]
          /a           | parameters: [{name: "f.*", in: query, required: true}]     | /a?f.*=1  |                 | query: ["f.*"]
          /a           | parameters: [{name: _method, in: query}]                   | /a        |                 | could change the method
          /a           | parameters: [{name: Authorization, in: header}, {name: x-key, in: header}, {name: session, in: cookie}] | /a | | {route: "POST /a", body: none}
          /a           | security: [{inQuery: []}, {inHeader: []}], parameters: [{name: key, in: query}] | /a | | which is a secret
          /a           | parameters: [{name: n, in: query, allowEmptyValue: true, schema: {type: integer, minimum: 1}}] | /a?n= | | may be null or empty
          /a           | parameters: [{name: n, in: query, style: pipeDelimited, schema: {type: array, items: {enum: [x]}}}] | /a?n=x%7Cx | | query: ["n"]
          /a           | parameters: [{name: e, in: query, style: deepObject, schema: {type: array}}] | /a?e%5B%5D=1&e%5B%5D=2 | | query_lists: ["e[]"]
          /a           | parameters: [{name: X-HTTP-Method-Override, in: header}]   | /a        |                 | refused: the header
          /a/{body}    | requestBody: {content: {application/json: {}}}             | /a/7      | [null]          | {path_body}
          /a           | requestBody: {content: {application/xml: {}, "application/json; charset=utf-8": {}}} | /a | 1 | refused: a body of the type "application/xml"
          /a           | requestBody: {content: {application/json: {}, application/hal+json: {}}} | /a | 1       | body: value}
          /a           | requestBody: {content: {application/json: {}, application/json-patch+json: {schema: {type: array}}}} | /a | 1 | content_type: application/json}
          /a           | requestBody: {content: {"*/*": {}}}                        | /a        | 1               | body: bytes
          """)
  void aRequestPasses(
      String path, String operation, String target, @Nullable String body, String written)
      throws IOException {
    try (Deployment api = new Deployment(api(path, operation), folder)) {
      assertThat(body == null ? api.send("POST", target) : api.send("POST", target, body))
          .isEqualTo(WRITE + "a/1");
      assertThat(api.translation.trust() + api.translation.notes()).contains(written);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          /a           | parameters: [{name: c, in: cookie}]                        | the cookie "c"
          /a           | parameters: [{name: Cookie, in: header}]                   | cookies
          /a           | parameters: [{name: X-Forwarded-For, in: header}]          | the proxy removes or rewrites it
          /a           | parameters: [{name: t, in: Header}]                        | is in "Header"
          /a           | parameters: {name: t, in: header}                          | is not a list
          /a           | parameters: [{$ref: "#/paths/~1a/post/parameters/0"}]      | leads in a circle
          /a           | parameters: [{$ref: "common.yaml#/Tenant"}]                | outside this file
          /a           | security: [{inQuery: []}]                                  | API key in the query
          /a           | parameters: [{name: q, in: query, required: true}], BODY(required: [q]) | the query has that name too
          /a           | BODY(required: [a_b, aB])                                  | given twice
          /a/{v}       | parameters: [{name: v, in: path, style: matrix}]           | matrix
          /a/{n}.{ext} | summary: s                                                 | text before a variable
          /a#x         | summary: s                                                 | a ? or a #
          /a/../b      | summary: s                                                 | the segment ".."
          /a//b        | summary: s                                                 | an empty segment
          /a;b         | summary: s                                                 | semicolon
          """)
  void anOperationIsClosedWithItsReason(String path, String operation, String reason) {
    Translation translation =
        Translation.of(api(path, operation), "api.yaml", Deployment.PARTIES, null);
    assertThat(translation.closed())
        .singleElement()
        .extracting(Translation.Closed::reason)
        .asString()
        .contains(reason);
    assertThat(Trust.parseYaml(translation.trust()).issuers().values().iterator().next().mayGrant())
        .containsOnlyKeys("get-other/1");
    assertThat(translation.policies()).containsOnlyOnce("- action_type:");
  }

  @Test
  void everyOperationGetsANameOfItsOwn() {
    String paths =
        """
        openapi: 3.0.3
        paths:
          /a/{id}: {get: {}, put: {operationId: x}, post: {operationId: x}, patch: {operationId: x-2}}
          /b: {get: {operationId: "effect: \\"b\\"\\n"}, put: {operationId: 12}, post: {operationId: 注文}, patch: {operationId: no}}
        """;
    assertThat(
            Trust.parseYaml(Translation.of(paths, "api.yaml", Deployment.PARTIES, null).trust())
                .actionTypes()
                .keySet())
        .containsExactly(
            "get-a-id/1", "x/1", "x-3/1", "x-2/1", "effect-b/1", "12/1", "post-b/1", "no/1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          []                                                                 |       | /a
          [{url: /}]                                                         |       | /a
          [{url: v1.0/}]                                                     |       | /v1.0/a
          [{url: api.example/v1}]                                            |       | /v1/a
          [{url: "{host}/{tenant}/v1"}]                                      |       | /{tenant}/v1/a
          [{url: "http://h:1/{v}", variables: {v: {default: v2}}}]           |       | /v2/a
          [{url: "https://test.example/t"}, {url: "https://api.example/p"}]  |       | /p/a
          [{url: /v1}]                                                       | /     | /a
          [{url: /v1}]                                                       | /api/ | /api/a
          """)
  void theRouteIsUnderTheServersPath(String servers, @Nullable String basePath, String path) {
    String file =
        "openapi: 3.1.0\nservers: %s\npaths: {/a: {get: {}}, /b: {servers: [{url: /own}], get: {}}}"
            .formatted(servers);
    assertThat(
            Trust.parseYaml(Translation.of(file, "api.yaml", Deployment.PARTIES, basePath).trust())
                .actionTypes()
                .values())
        .extracting(ActionType::route)
        .containsExactly("GET " + path, "GET " + (basePath == null ? "/own/" : basePath) + 'b');
  }
}
