import java.lang.reflect.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.jar.*;
import java.util.stream.*;
import org.apache.flink.configuration.*;

/** Prints each ConfigOption constant in the given jars: key, type, whether it is deprecated, and its other keys. */
public class ListOptions {
    private static final String FIELD_TYPE = "Lorg/apache/flink/configuration/ConfigOption;";

    public static void main(String[] jars) throws Exception {
        for (String path : jars) {
            try (JarFile jar = new JarFile(path)) {
                for (JarEntry entry : Collections.list(jar.entries())) {
                    String name = entry.getName();
                    if (!name.startsWith("org/apache/flink/") || !name.endsWith(".class")) continue;
                    String bytes = new String(jar.getInputStream(entry).readAllBytes(), StandardCharsets.ISO_8859_1);
                    if (bytes.contains(FIELD_TYPE)) list(name.replaceAll("\\.class$", "").replace('/', '.'));
                }
            }
        }
        System.exit(0);
    }

    private static void list(String className) throws Exception {
        try {
            Class<?> owner = Class.forName(className, false, ListOptions.class.getClassLoader());
            for (Field field : owner.getDeclaredFields()) {
                if (field.getType() != ConfigOption.class || !Modifier.isStatic(field.getModifiers())) continue;
                field.setAccessible(true);
                ConfigOption<?> option = (ConfigOption<?>) field.get(null);
                if (option == null) continue;
                boolean deprecated =
                        field.isAnnotationPresent(Deprecated.class) || owner.isAnnotationPresent(Deprecated.class);
                String others = StreamSupport.stream(option.fallbackKeys().spliterator(), false)
                        .map(FallbackKey::getKey)
                        .collect(Collectors.joining(" "));
                System.out.println(String.join("\t", option.key(), typeOf(option), "" + deprecated, others, className));
            }
        } catch (LinkageError needsAnotherJar) {
            // Such as Hadoop's. These classes use options; the classes that declare them load without.
        }
    }

    private static Object call(ConfigOption<?> option, String name) throws Exception {
        Method method = ConfigOption.class.getDeclaredMethod(name);
        method.setAccessible(true);
        return method.invoke(option);
    }

    private static String typeOf(ConfigOption<?> option) throws Exception {
        Class<?> type = (Class<?>) call(option, "getClazz");
        if ((Boolean) call(option, "isList")) return "list";
        if (!type.isEnum()) return type.getSimpleName().toLowerCase(Locale.ROOT);
        return Arrays.stream(type.getEnumConstants()).map(Object::toString).collect(Collectors.joining("|", "|", ""));
    }
}
