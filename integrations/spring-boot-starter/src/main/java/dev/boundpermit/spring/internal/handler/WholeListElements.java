package dev.boundpermit.spring.internal.handler;

import dev.boundpermit.verifier.http.VerifiedCall;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.PropertyEditorRegistrySupport;
import org.springframework.core.ResolvableType;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.validation.AbstractPropertyBindingResult;
import org.springframework.web.bind.WebDataBinder;
import org.springframework.web.bind.annotation.RequestParam;

/**
 * Keeps Spring from splitting the only value of a name in {@code query_lists}. It would take {@code
 * status=a,b} for two elements and {@code status=} for none, while the action has one in each case.
 *
 * @param boundName the binder's name, which for a {@code @RequestParam} is the parameter's
 * @param elements the value of each such name
 */
record WholeListElements(
    ConversionService conversions, String boundName, Map<String, String> elements)
    implements ConversionService {
  private static final TypeDescriptor STRINGS = TypeDescriptor.valueOf(String[].class);

  /**
   * A binder's conversion service can be set only once, and Spring has done that. If a later
   * version keeps it elsewhere, this throws, and the handler does not run.
   */
  static void install(WebDataBinder binder, VerifiedCall call) {
    Map<String, String> elements = elementsAtRisk(call);
    if (elements.isEmpty()) {
      return;
    }
    ConversionService whole =
        new WholeListElements(
            Objects.requireNonNullElseGet(
                binder.getConversionService(), DefaultConversionService::getSharedInstance),
            binder.getObjectName(),
            elements);
    DirectFieldAccessor fields = new DirectFieldAccessor(binder);
    fields.setPropertyValue("conversionService", whole);
    // An earlier initializer may have made these, which then have the old service.
    if (fields.getPropertyValue("typeConverter")
        instanceof PropertyEditorRegistrySupport converter) {
      converter.setConversionService(whole);
    }
    if (binder.getTarget() != null
        && binder.getBindingResult() instanceof AbstractPropertyBindingResult result) {
      result.initConversion(whole);
    }
  }

  private static Map<String, String> elementsAtRisk(VerifiedCall call) {
    Set<String> lists = call.verified().typeSettings().queryLists();
    Map<String, String> elements = new HashMap<>();
    if (!lists.isEmpty()) {
      call.request()
          .queryParameters()
          .forEach(
              (name, values) -> {
                String first = values.get(0);
                boolean wouldChange =
                    first.isEmpty() || first.contains(",") || !first.equals(first.trim());
                if (lists.contains(name) && values.size() == 1 && wouldChange) {
                  elements.put(name, first);
                }
              });
    }
    return elements;
  }

  @Override
  public @Nullable Object convert(
      @Nullable Object source, @Nullable TypeDescriptor from, TypeDescriptor to) {
    String element =
        source instanceof String text && isList(to.getResolvableType())
            ? elementFor(text, to)
            : null;
    return element == null
        ? conversions.convert(source, from, to)
        : conversions.convert(new String[] {element}, STRINGS, to);
  }

  @Override
  public <T> @Nullable T convert(@Nullable Object source, Class<T> to) {
    return conversions.convert(source, to);
  }

  @Override
  public boolean canConvert(@Nullable Class<?> from, Class<?> to) {
    return conversions.canConvert(from, to);
  }

  @Override
  public boolean canConvert(@Nullable TypeDescriptor from, TypeDescriptor to) {
    return conversions.canConvert(from, to);
  }

  /**
   * A parameter goes by its name, since Spring has put its default in the place of an empty value.
   */
  private @Nullable String elementFor(String text, TypeDescriptor to) {
    if (to.hasAnnotation(RequestParam.class)) {
      return elements.getOrDefault(boundName, elements.get(boundName + "[]"));
    }
    return elements.containsValue(text) ? text : null;
  }

  private static boolean isList(ResolvableType type) {
    Class<?> raw = type.toClass();
    return raw == Optional.class
        ? isList(type.getGeneric())
        : raw.isArray() || Collection.class.isAssignableFrom(raw);
  }
}
