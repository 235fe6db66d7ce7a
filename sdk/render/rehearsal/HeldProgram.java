package pulumiflink;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.api.dag.Pipeline;
import org.apache.flink.client.ClientUtils;
import org.apache.flink.client.program.PackagedProgram;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;
import org.apache.flink.core.execution.PipelineExecutorServiceLoader;

/** Calls a job's main() as a JobManager does, with an executor that holds it at execute() and submits nothing. */
final class HeldProgram implements PipelineExecutorServiceLoader, PipelineExecutorFactory, PipelineExecutor, AutoCloseable {
    /** What a JobManager calls its own executor. */
    static final String TARGET = "embedded";

    private final Configuration configuration;
    private final Callable<PackagedProgram> loader;
    private final CompletableFuture<Operators> operators = new CompletableFuture<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private final Thread thread = new Thread(this::runMain, "rehearsal");

    HeldProgram(Configuration configuration, Callable<PackagedProgram> loader) {
        this.configuration = configuration;
        this.loader = loader;
    }

    /** Completes with null if main() returns without having called execute(). */
    CompletableFuture<Operators> start() {
        thread.setDaemon(true);
        thread.start();
        return operators;
    }

    private void runMain() {
        try (PackagedProgram program = loader.call()) {
            ClientUtils.executeProgram(this, configuration, program, true, true);
            operators.complete(null);
        } catch (Throwable failure) {
            operators.completeExceptionally(failure);
        }
    }

    @Override
    public CompletableFuture<JobClient> execute(Pipeline pipeline, Configuration effective, ClassLoader userCode) {
        operators.complete(new Operators(pipeline, effective, userCode));
        closed.join();
        // An error, as few programs catch one and go on.
        throw new Error("This was a rehearsal, so no job is submitted.");
    }

    @Override
    public void close() {
        closed.complete(null);
        if (!operators.isDone()) thread.interrupt();
    }

    @Override
    public PipelineExecutorFactory getExecutorFactory(Configuration effective) {
        return this;
    }

    @Override
    public Stream<String> getExecutorNames() {
        return Stream.of(TARGET);
    }

    @Override
    public String getName() {
        return TARGET;
    }

    @Override
    public boolean isCompatibleWith(Configuration effective) {
        return true;
    }

    @Override
    public PipelineExecutor getExecutor(Configuration effective) {
        return this;
    }
}
