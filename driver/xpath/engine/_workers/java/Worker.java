import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The protocol of docs/xpath.md, for an engine whose nodes are of type N. */
abstract class Worker<N> {
  /** Makes a document the subject of the queries that follow, and returns its root. */
  abstract N load(String document, Map<String, String> namespaces) throws Exception;

  /** Returns the items of a result. An unchecked exception is taken for a crash. */
  abstract List<String> evaluate(String query) throws Exception;

  abstract Iterable<? extends N> children(N node);

  /** Returns null for an element; otherwise text, comment or processing-instruction. */
  abstract String test(N node);

  /** Returns what tells a node from all others in a hash table. */
  Object identity(N node) {
    return node;
  }

  private final Map<Object, String> addresses = new HashMap<>();
  private int elements;

  /** Returns the item for the root, or for any node that is a child. */
  final String item(N node) {
    return "N:" + addresses.get(identity(node));
  }

  final String attributeItem(N owner, String uri, String local) {
    return item(owner) + "/@" + (uri == null || uri.isEmpty() ? "" : "Q{" + uri + "}") + local;
  }

  private void name(N node, String address) {
    addresses.put(identity(node), address);
    Map<String, Integer> count = new HashMap<>();
    for (N child : children(node)) {
      String test = test(child);
      name(child, test == null ? "" + ++elements : address + "/" + test + "()[" + count.merge(test, 1, Integer::sum) + "]");
    }
  }

  private List<String> answer(String[] request) throws Exception {
    if (request[0].equals("query")) {
      return evaluate(request[2]);
    }
    Map<String, String> namespaces = new LinkedHashMap<>();
    for (int i = 2; i + 1 < request.length; i += 2) {
      namespaces.put(request[i], request[i + 1]);
    }
    addresses.clear();
    elements = 0;
    name(load(request[1], namespaces), "0");
    return new ArrayList<>();
  }

  final void serve(String standard, String description) throws Exception {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    Writer out = new BufferedWriter(new OutputStreamWriter(System.out, StandardCharsets.UTF_8));
    System.setOut(System.err);
    // Classes load now, so that the first query is not taken for a hang.
    answer(new String[] {"document", "<r a='1'/>"});
    answer(new String[] {"query", "any", "//r[@a = 1]"});
    send(out, "ready", List.of("1", standard, description));
    for (String line; (line = in.readLine()) != null; ) {
      String[] request = line.split("\t", -1);
      for (int i = 0; i < request.length; i++) {
        request[i] = unescape(request[i]);
      }
      try {
        send(out, "ok", answer(request));
      } catch (RuntimeException | StackOverflowError e) {
        send(out, "error", List.of("panic: " + e));
      } catch (Exception e) {
        send(out, "error", List.of(String.valueOf(e.getMessage())));
      }
    }
  }

  private static void send(Writer out, String verb, List<String> fields) throws IOException {
    out.write(verb);
    for (String field : fields) {
      out.write('\t');
      out.write(field.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n").replace("\r", "\\r"));
    }
    out.write('\n');
    out.flush();
  }

  private static String unescape(String field) {
    StringBuilder plain = new StringBuilder();
    for (int i = 0; i < field.length(); i++) {
      char c = field.charAt(i);
      plain.append(c == '\\' ? "\\\t\n\r".charAt("\\tnr".indexOf(field.charAt(++i))) : c);
    }
    return plain.toString();
  }
}
