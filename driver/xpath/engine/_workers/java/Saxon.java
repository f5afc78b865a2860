import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.xml.transform.stream.StreamSource;
import net.sf.saxon.s9api.Axis;
import net.sf.saxon.s9api.Processor;
import net.sf.saxon.s9api.SaxonApiException;
import net.sf.saxon.s9api.SaxonApiUncheckedException;
import net.sf.saxon.s9api.XPathCompiler;
import net.sf.saxon.s9api.XdmItem;
import net.sf.saxon.s9api.XdmNode;
import net.sf.saxon.s9api.XdmSequenceIterator;
import net.sf.saxon.value.BooleanValue;
import net.sf.saxon.value.NumericValue;

/** The worker for Saxon, 9.9 or later. */
final class Saxon extends Worker<XdmNode> {
  private final Processor processor = new Processor(false);
  private XPathCompiler compiler;
  private XdmNode root;

  public static void main(String[] args) throws Exception {
    Saxon worker = new Saxon();
    worker.serve("3", "Saxon " + worker.processor.getSaxonProductVersion());
  }

  @Override
  XdmNode load(String document, Map<String, String> namespaces) throws Exception {
    compiler = processor.newXPathCompiler();
    for (String prefix : List.of("map", "array", "math")) {
      compiler.declareNamespace(prefix, "http://www.w3.org/2005/xpath-functions/" + prefix);
    }
    compiler.declareNamespace("xs", "http://www.w3.org/2001/XMLSchema");
    namespaces.forEach(compiler::declareNamespace);
    return root = processor.newDocumentBuilder().build(new StreamSource(new StringReader(document)));
  }

  @Override
  List<String> evaluate(String query) throws Exception {
    List<String> items = new ArrayList<>();
    try {
      for (XdmItem item : compiler.evaluate(query, root)) {
        items.add(describe(item));
      }
    } catch (SaxonApiException e) {
      throw new Exception("[" + (e.getErrorCode() == null ? "" : e.getErrorCode().getLocalName()) + "] " + e.getMessage());
    } catch (SaxonApiUncheckedException e) {
      throw new Exception(e.getMessage());
    }
    return items;
  }

  private String describe(XdmItem item) {
    if (!(item instanceof XdmNode)) {
      Object value = item.getUnderlyingValue();
      return (value instanceof BooleanValue ? "B:" : value instanceof NumericValue ? "D:" : "S:")
          + (item.isAtomicValue() ? item.getStringValue() : item.toString());
    }
    XdmNode node = (XdmNode) item;
    switch (node.getNodeKind()) {
      case ATTRIBUTE:
        return attributeItem(node.getParent(), node.getUnderlyingNode().getURI(), node.getUnderlyingNode().getLocalPart());
      case NAMESPACE:
        return item(node.getParent()) + "/namespace::" + node.getUnderlyingNode().getLocalPart();
      case DOCUMENT:
      case ELEMENT:
        return item(node);
      default: // Saxon makes some text nodes afresh each time, and they cannot be looked up
        int position = 1;
        for (XdmSequenceIterator<XdmNode> before = node.axisIterator(Axis.PRECEDING_SIBLING); before.hasNext(); ) {
          position += before.next().getNodeKind() == node.getNodeKind() ? 1 : 0;
        }
        return item(node.getParent()) + "/" + test(node) + "()[" + position + "]";
    }
  }

  @Override
  Iterable<XdmNode> children(XdmNode node) {
    return node.children();
  }

  @Override
  String test(XdmNode node) {
    String kind = node.getNodeKind().name().toLowerCase(java.util.Locale.ROOT).replace('_', '-');
    return kind.equals("element") ? null : kind;
  }
}
