package pulumiflink;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Shortens a stack trace to fit in a pod's termination message. */
final class Traces {
    private static final int LONGEST_MESSAGE = 800;
    private static final int INNERMOST_CAUSES = 2;

    private Traces() {}

    /** The outermost exception and the innermost ones, each with its first frame in the user's code. */
    static String shortTraceOf(Throwable failure) {
        List<Throwable> causes = new ArrayList<>();
        for (Throwable cause = failure; cause != null && !causes.contains(cause); cause = cause.getCause()) causes.add(cause);
        StringBuilder trace = new StringBuilder(describe(failure));
        for (Throwable cause : causes.subList(Math.max(1, causes.size() - INNERMOST_CAUSES), causes.size())) {
            trace.append("Caused by: ").append(describe(cause));
        }
        return trace.toString();
    }

    private static String describe(Throwable cause) {
        // A message is never cut, as half of a secret in it would not be recognised and hidden.
        String heading = cause.toString().length() > LONGEST_MESSAGE ? cause.getClass().getName() : cause.toString();
        String frame = Arrays.stream(cause.getStackTrace())
                .filter(one -> !one.getClassName().matches("(java|jdk|sun|scala|pulumiflink|org\\.apache\\.flink)\\..*"))
                .map(one -> "\tat " + one + "\n")
                .findFirst()
                .orElse("");
        return heading + "\n" + frame;
    }
}
