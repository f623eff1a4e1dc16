package geo;

import java.io.IOException;
import java.lang.annotation.*;
import java.util.*;

@Shapes.Note(value = "a \"b\"\n", kinds = ElementType.TYPE)
public abstract class Shapes<T extends Comparable<? super T> & Cloneable> extends AbstractList<T> implements Comparable<Shapes<T>> {
    public static final String TEXT = "\0\u00e9\ud83d\ude00\ud800\\";
    static final char QUOTE = '\'';
    static final boolean YES = true;
    static final long LEAST = Long.MIN_VALUE;
    static final float NONE = Float.NaN;
    static final double TINY = 1e-300;
    protected transient volatile Map.Entry<java.util.Date, java.sql.Date[][]> dates;
    private Shapes<T>.Cursor<?> cursor;
    java.lang.Record record;

    public int compareTo(Shapes<T> other) {
        Runnable lambda = () -> {};
        class Local {}
        return new Object() {}.hashCode();
    }

    /** @deprecated */
    static synchronized <E extends Exception> void scale(long by, double to, @Note("x") String... names) throws E, IOException {}

    abstract void draw(int width);

    class Cursor<C> {
        Cursor(@Note("start") List<C> start, int step) {}
    }

    public sealed interface Shape permits Record, Unit {
        int SIDES = 0;

        default double area() { return 0; }
    }

    record Record<N>(N centre, int... radii) implements Shape {}

    enum Unit implements Shape {
        @Deprecated INCH(25.4) {},
        METRE(1000);

        Unit(double millimetres) {}
    }

    @Retention(RetentionPolicy.RUNTIME)
    @interface Note {
        String value();

        ElementType[] kinds() default {};

        Class<?> of() default int[].class;
    }
}
