import java.nio.charset.StandardCharsets;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ParameterTool;

/** Reads "customer,order" from one topic, and writes it to another with the number of that customer's orders so far. */
public class OrderCounts {
    public static void main(String[] args) throws Exception {
        var brokers = ParameterTool.fromArgs(args).getRequired("brokers");

        var orders = KafkaSource.<String>builder()
                .setBootstrapServers(brokers)
                .setTopics("orders")
                .setValueOnlyDeserializer(new SimpleStringSchema())
                .build();
        var records = KafkaRecordSerializationSchema.<String>builder()
                .setTopic("order-counts")
                .setKeySerializationSchema((String line) -> customerOf(line).getBytes(StandardCharsets.UTF_8))
                .setValueSerializationSchema(new SimpleStringSchema())
                .build();
        var counts = KafkaSink.<String>builder()
                .setBootstrapServers(brokers)
                .setRecordSerializer(records)
                .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                // No other job on this broker may use the same prefix.
                .setTransactionalIdPrefix("order-counts")
                // The most that a broker allows by default. After a crash, the job must be back within this time.
                .setProperty("transaction.timeout.ms", "900000")
                .build();

        // A savepoint finds each operator's state by its uid, so these must stay the same in every version.
        var env = StreamExecutionEnvironment.getExecutionEnvironment();
        env.fromSource(orders, WatermarkStrategy.noWatermarks(), "orders").uid("orders")
                .keyBy(OrderCounts::customerOf)
                .map(new Count()).uid("count")
                .sinkTo(counts).uid("counts");
        env.execute();
    }

    private static String customerOf(String line) {
        return line.split(",")[0];
    }

    private static final class Count extends RichMapFunction<String, String> {
        private static final long serialVersionUID = 1;
        private transient ValueState<Long> count;

        @Override
        public void open(OpenContext context) {
            count = getRuntimeContext().getState(new ValueStateDescriptor<>("count", Long.class));
        }

        @Override
        public String map(String order) throws Exception {
            count.update(count.value() == null ? 1 : count.value() + 1);
            return order + "," + count.value();
        }
    }
}
