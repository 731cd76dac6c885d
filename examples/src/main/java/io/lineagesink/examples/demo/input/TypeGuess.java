package io.lineagesink.examples.demo.input;

import io.lineagesink.examples.demo.input.Value.Kind;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.EnumSet;
import java.util.Set;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Finds a column type that holds every value of a field without losing a digit. */
final class TypeGuess {
  private static final int DECIMAL_DIGITS = 38;
  // Parsing a number takes time quadratic in its length, and no type holds one this long.
  private static final int MAX_NUMBER_LENGTH = 400;
  private static final BigDecimal MIN_LONG = BigDecimal.valueOf(Long.MIN_VALUE);
  private static final BigDecimal MAX_LONG = BigDecimal.valueOf(Long.MAX_VALUE);

  private final Set<Kind> kinds = EnumSet.noneOf(Kind.class);
  private boolean allWhole = true;
  private boolean allInLongRange = true;
  private boolean allDoubles = true;
  private long integerDigits;
  private long fractionDigits;

  void add(Value value) {
    if (value.kind() == Kind.NUMBER) {
      kinds.add(addNumber(value.text()) ? Kind.NUMBER : Kind.TEXT);
    } else if (value.kind() != Kind.NULL) {
      kinds.add(value.kind());
    }
  }

  Type type() {
    if (kinds.equals(Set.of(Kind.BOOLEAN))) {
      return Types.BooleanType.get();
    }
    if (!kinds.equals(Set.of(Kind.NUMBER))) {
      return Types.StringType.get();
    }
    if (allWhole && allInLongRange) {
      return Types.LongType.get();
    }
    if (!allWhole && allDoubles) {
      return Types.DoubleType.get();
    }
    if (integerDigits + fractionDigits <= DECIMAL_DIGITS) {
      return Types.DecimalType.of(DECIMAL_DIGITS, (int) fractionDigits);
    }
    return Types.StringType.get();
  }

  /** Returns false for a number that only a string can hold. */
  private boolean addNumber(String text) {
    if (text.length() > MAX_NUMBER_LENGTH) {
      return false;
    }
    BigDecimal number;
    try {
      number = new BigDecimal(text).stripTrailingZeros();
    } catch (NumberFormatException | ArithmeticException exponentOverflow) {
      return false;
    }
    allWhole &= text.chars().allMatch(c -> c == '-' || Character.isDigit(c));
    allInLongRange &= number.compareTo(MIN_LONG) >= 0 && number.compareTo(MAX_LONG) <= 0;
    allDoubles = allDoubles && survivesAsDouble(number, Double.parseDouble(text));
    integerDigits = Math.max(integerDigits, (long) number.precision() - number.scale());
    fractionDigits = Math.max(fractionDigits, number.scale());
    return true;
  }

  /** Whether the nearest double, rounded to as many digits, is the number again. */
  private static boolean survivesAsDouble(BigDecimal number, double nearest) {
    return Double.isFinite(nearest)
        && (BigDecimal.valueOf(nearest).compareTo(number) == 0
            || new BigDecimal(nearest)
                    .round(new MathContext(number.precision(), RoundingMode.HALF_EVEN))
                    .compareTo(number)
                == 0);
  }
}
