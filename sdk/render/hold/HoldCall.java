package pulumiflink;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassReader;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassVisitor;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassWriter;
import org.apache.flink.shaded.asm9.org.objectweb.asm.MethodVisitor;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes;

/** Puts a call of {@link Hold#await} at the start of the method through which all of Flink's schedulers begin a job. */
final class HoldCall implements ClassFileTransformer {
    private static final String CLASS = "org/apache/flink/runtime/scheduler/DefaultExecutionGraphFactory";
    private static final String METHOD = "createAndRestoreExecutionGraph";
    private static final String JOB_GRAPH = "Lorg/apache/flink/runtime/jobgraph/JobGraph;";

    private boolean hasMethod;
    private boolean isInstalled;

    private HoldCall() {}

    /** The JVM ignores a transformer that fails, so this loads the class at once, and looks. */
    static void install(Instrumentation instrumentation) throws ClassNotFoundException {
        HoldCall call = new HoldCall();
        instrumentation.addTransformer(call);
        Class.forName(CLASS.replace('/', '.'), false, HoldCall.class.getClassLoader());
        instrumentation.removeTransformer(call);
        if (!call.isInstalled) throw new IllegalStateException("This Flink cannot hold a job for a warm upgrade.");
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (!CLASS.equals(name)) return null;
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        new ClassReader(bytes).accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String method, String type, String signature, String[] thrown) {
                MethodVisitor next = super.visitMethod(access, method, type, signature, thrown);
                return method.equals(METHOD) && type.startsWith("(" + JOB_GRAPH) ? withCall(next) : next;
            }
        }, 0);
        byte[] changed = writer.toByteArray();
        isInstalled = hasMethod;
        return changed;
    }

    private MethodVisitor withCall(MethodVisitor next) {
        hasMethod = true;
        return new MethodVisitor(Opcodes.ASM9, next) {
            @Override
            public void visitCode() {
                super.visitCode();
                super.visitVarInsn(Opcodes.ALOAD, 1);
                super.visitMethodInsn(Opcodes.INVOKESTATIC, "pulumiflink/Hold", "await", "(" + JOB_GRAPH + ")V", false);
            }
        };
    }
}
