package dev.boundpermit.verifier.internal.step;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.sf.FieldParser;
import dev.boundpermit.core.internal.sf.Member;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.verifier.internal.context.RequestLimits;
import java.util.Map;

/** Reads a header field that is a structured dictionary, within the size limit. */
final class DictionaryField {
  private DictionaryField() {}

  static Map<String, Member> read(Request request, String name, RequestLimits limits) {
    String field = Binding.field(request, name);
    try {
      if (field.length() > limits.signatureFieldBytes()) {
        throw new FormatException("it is larger than " + limits.signatureFieldBytes() + " bytes");
      }
      return FieldParser.dictionary(field);
    } catch (FormatException e) {
      throw e.at(name);
    }
  }
}
