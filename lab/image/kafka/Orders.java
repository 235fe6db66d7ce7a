import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * The two ends of the pipeline.
 *
 * <p>"produce BROKER INPUT OUTPUT" creates both topics, and sends "customer,order" for order = 0, 1, 2 and so on, fifty
 * a second, with customer = order mod 10 as the key.
 *
 * <p>"read BROKER TOPIC..." prints what each topic has committed by now, as lines "topic value".
 */
public class Orders {
    private static final int CUSTOMERS = 10;
    private static final int PARTITIONS = 3;

    public static void main(String[] args) throws Exception {
        var topics = List.of(args).subList(2, args.length);
        if (args[0].equals("produce")) produce(args[1], topics);
        else read(args[1], topics);
    }

    private static void produce(String broker, List<String> topics) throws Exception {
        Map<String, Object> settings = Map.of("bootstrap.servers", broker);
        try (var admin = Admin.create(settings)) {
            admin.createTopics(topics.stream().map(name -> new NewTopic(name, PARTITIONS, (short) 1)).toList()).all().get();
        }
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            for (long order = 0; ; order++) {
                var customer = Long.toString(order % CUSTOMERS);
                producer.send(new ProducerRecord<>(topics.get(0), customer, customer + "," + order)).get();
                if (order == 0) System.out.println("producing");
                if (order % CUSTOMERS == CUSTOMERS - 1) Thread.sleep(150);
            }
        }
    }

    private static void read(String broker, List<String> topics) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", broker, "isolation.level", "read_committed", "allow.auto.create.topics", false);
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            var partitions = topics.stream()
                    .flatMap(topic -> consumer.partitionsFor(topic).stream())
                    .map(one -> new TopicPartition(one.topic(), one.partition()))
                    .toList();
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            var ends = consumer.endOffsets(partitions);
            var lines = new StringBuilder();
            while (partitions.stream().anyMatch(one -> consumer.position(one) < ends.get(one))) {
                for (var record : consumer.poll(Duration.ofMillis(100))) {
                    lines.append(record.topic()).append(' ').append(record.value()).append('\n');
                }
            }
            System.out.print(lines);
        }
    }
}
