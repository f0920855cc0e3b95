package dev.boundpermit.testvectors;

import static dev.boundpermit.signedrequests.Baseline.NOTE;
import static dev.boundpermit.signedrequests.JsonTrees.array;
import static dev.boundpermit.signedrequests.JsonTrees.object;
import static dev.boundpermit.testvectors.ParameterVectors.json;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.signedrequests.Encodings;
import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.signedrequests.RequestDraft;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;

/** Step 9: a body that enters the action as the one member {@code body}. */
final class WholeBodyVectors {
  private static final String TYPE = "Content-Type";
  private static final String MULTIPART = "multipart/form-data; boundary=b";

  private WholeBodyVectors() {}

  static void addTo(Vectors v) {
    values(v);
    bytes(v);
    parts(v);
  }

  private static void values(Vectors v) {
    String patch = "application/json-patch+json";
    v.verified()
        .when(
            "action-value-array",
            "A JSON Patch enters as body.",
            d ->
                value(d, "[{'path':'/a', 'op':'remove'}]", "[{'op':'remove','path':'/a'}]")
                    .field(TYPE, patch))
        .when("action-value-scalar", "A number enters as body.", d -> value(d, "40.50", "40.5"))
        .when("action-value-null", "A null enters as body.", d -> value(d, "null", "null"))
        .when(
            "action-value-empty",
            "An empty body is left out.",
            d -> value(d, "", "").decided(json("{'id':'7'}")))
        .when(
            "action-value-repeat",
            "An object repeats the path's variable.",
            d -> value(d, "{'id':7}", "{'id':7}"))
        .when(
            "action-value-nested",
            "Only an object's own names are compared.",
            d -> value(d, "[{'id':8}]", "[{'id':8}]"))
        .when(
            "action-media-named",
            "The body has the media type that its type names.",
            d ->
                value(d, "[]", "[]")
                    .type(NOTE, "content_type", patch)
                    .field(TYPE, patch + "; charset=utf-8"));
    v.refused(9, "action-mismatch")
        .when(
            "action-media-not-named",
            "The type names another media type.",
            d -> value(d, "[]", "[]").type(NOTE, "content_type", patch))
        .when("action-json-two-values", "There is a second value.", d -> value(d, "1 2", "1"))
        .when(
            "action-json-blank-value",
            "The body is only a space.",
            d -> value(d, " ", "").decided(json("{'id':'7'}")))
        .when(
            "action-media-text-for-value",
            "The value is sent as text.",
            d -> value(d, "[]", "[]").field(TYPE, "text/plain"))
        .when(
            "action-disagree-value",
            "The object has another id than the path.",
            d -> value(d, "{'id':8}", "{'id':8}"))
        .when(
            "action-twice-value-twin",
            "The object has a twin of the path's variable.",
            d -> value(d, "{'ID':7}", "{'ID':7}"))
        .when(
            "action-twice-value-inner",
            "An element has twins.",
            d -> value(d, "[{'A':1,'a':2}]", "[{'A':1,'a':2}]"))
        .when(
            "action-listed-value",
            "The object has a listed name.",
            d -> value(d, "{'memo':'a'}", "{'memo':'a'}").type(NOTE, "query", array("memo")))
        .when(
            "action-override-value",
            "The object names another method.",
            d -> value(d, "{'_method':'DELETE'}", "{'_method':'DELETE'}"));
  }

  private static void bytes(Vectors v) {
    v.verified()
        .when(
            "action-bytes",
            "Any content enters by its type as sent, its hash and its size.",
            d -> bytes(d, "Text/CSV;charset=latin1", "\uFEFFa,b\r\n"))
        .when("action-bytes-empty", "An empty file has a type.", d -> bytes(d, "image/png", ""))
        .when(
            "action-bytes-absent",
            "With no content and no type, body is left out.",
            d -> bytes(d, "", "").decided(json("{'id':'7'}")).signed(w -> w.remove(TYPE)))
        .when(
            "action-bytes-json",
            "The bytes may be JSON that is not strict.",
            d -> bytes(d, "application/json", json("{'id':1,'id':2}")));
    v.refused(9, "action-mismatch")
        .when(
            "action-bytes-undecided",
            "The content is not the one that was decided.",
            d -> bytes(d, "image/png", "a").body("b"))
        .when(
            "action-bytes-undecided-type",
            "The type is not the one that was decided.",
            d -> bytes(d, "image/png", "a").field(TYPE, "text/html"))
        .when(
            "action-upload-encoding",
            "The content has an encoding.",
            d -> bytes(d, "image/png", "a").field("Content-Encoding", "gzip"))
        .when(
            "action-upload-form",
            "The content is a URL-encoded form.",
            d -> bytes(d, "application/x-www-form-urlencoded", "a=1"))
        .when(
            "action-upload-untyped",
            "Some servers read content with no type as a form.",
            d -> bytes(d, "", "a=1").signed(w -> w.remove(TYPE)))
        .when(
            "action-upload-two-types",
            "The type is a list.",
            d -> bytes(d, "image/png, text/plain", "a"))
        .when(
            "action-upload-json-method",
            "JSON content names another method.",
            d -> bytes(d, "application/json", json("{'\\u005fmethod' :'DELETE'}")));
  }

  private static void parts(Vectors v) {
    String file = part("name=\"file\"; filename=\"id\"\r\nContent-Type: text/plain");
    v.verified()
        .when(
            "action-bytes-multipart",
            "A multipart body has a file and a field.",
            d -> bytes(d, MULTIPART, file + part("name=title") + "--b--\r\n"));
    Expect mismatch = v.refused(9, "action-mismatch");
    for (List<String> refused :
        List.of(
            List.of("part-method", "name=\"_method\"", "names another method"),
            List.of("part-variable", "name=\"id\"", "is named like the path's variable"),
            List.of("part-twin", "name=ID", "is a twin of the path's variable"),
            List.of("part-brackets", "name=\"id[]\"", "continues the path's variable"),
            List.of("part-escape", "name=\"%69d\"", "is the path's variable once it is decoded"),
            List.of("part-listed", "name=\"memo\"", "has a listed name"),
            List.of("multipart-two-names", "name=\"a\"; name=\"id\"", "has two names"),
            List.of(
                "multipart-extended-name",
                "name=\"a\"; name*=utf-8''id",
                "has a second, extended name"),
            List.of(
                "multipart-name-in-filename",
                "name=\"a\"; filename=\"; name=id\"",
                "has a name inside its filename"),
            List.of("multipart-backslash", "name=\"\\id\"", "has an escape in its name"),
            List.of(
                "multipart-encoded-word",
                "name=\"=?utf-8?q?id?=\"",
                "has an encoded word for a name"),
            List.of("multipart-folded", "name=\"a\"\r\n ; name=id", "has a folded header"),
            List.of(
                "multipart-two-dispositions",
                "name=a\r\nContent-Disposition: form-data; name=id",
                "has two dispositions"),
            List.of("multipart-no-name", "filename=\"a\"", "has no name"))) {
      mismatch.when(
          "action-" + refused.get(0),
          "A part " + refused.get(2) + '.',
          d ->
              bytes(d, MULTIPART, file + part(refused.get(1)) + "--b--")
                  .type(NOTE, "query", array("memo")));
    }
    mismatch
        .when(
            "action-multipart-line-feeds",
            "A part's boundary follows a bare line feed.",
            d -> bytes(d, MULTIPART, file + "\n" + part("name=a") + "--b--"))
        .when(
            "action-multipart-after-end",
            "A part follows the last boundary.",
            d -> bytes(d, MULTIPART, file + "--b--\r\n" + part("name=a") + "--b--"))
        .when(
            "action-multipart-unfinished",
            "The last boundary is missing.",
            d -> bytes(d, MULTIPART, file))
        .when(
            "action-multipart-charset",
            "In the type's charset, a part is named like the path's variable.",
            d -> bytes(d, MULTIPART + "; charset=utf-7", part("name=\"+AGk-d\"") + "--b--"))
        .when(
            "action-multipart-long-boundary",
            "The boundary has 129 characters.",
            d ->
                bytes(
                    d,
                    MULTIPART + "b".repeat(128),
                    (file + "--b--").replace("--b", "--" + "b".repeat(129))))
        .when(
            "action-multipart-two-boundaries",
            "The type has two boundaries.",
            d -> bytes(d, MULTIPART + "; boundary=c", file + "--b--"));
  }

  private static String part(String disposition) {
    return "--b\r\nContent-Disposition: form-data; " + disposition + "\r\n\r\nx\r\n";
  }

  @CanIgnoreReturnValue
  private static RequestDraft value(RequestDraft draft, String sent, String canonical) {
    return whole(draft, "value", json(sent), json(canonical));
  }

  @CanIgnoreReturnValue
  private static RequestDraft bytes(RequestDraft draft, String type, String content) {
    byte[] sent = Encodings.utf8(content);
    String hash =
        HexFormat.of()
            .formatHex(Base64.getDecoder().decode(Encodings.digest(sent).split(":", -1)[1]));
    String member =
        JsonTrees.write(object("content_type", type, "sha256", hash, "size", sent.length));
    return whole(draft, "bytes", content, member).field(TYPE, type);
  }

  private static RequestDraft whole(RequestDraft draft, String format, String sent, String member) {
    return draft
        .note(sent, "{\"body\":" + member + ",\"id\":\"7\"}")
        .type(NOTE, "route", "POST /v1/notes/{id}")
        .type(NOTE, "body", format)
        .target("/v1/notes/7");
  }
}
