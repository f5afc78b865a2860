import java.io.StringReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import javax.xml.XMLConstants;
import javax.xml.namespace.NamespaceContext;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPath;
import javax.xml.xpath.XPathEvaluationResult;
import javax.xml.xpath.XPathFactory;
import javax.xml.xpath.XPathNodes;
import org.w3c.dom.Attr;
import org.w3c.dom.Node;
import org.xml.sax.InputSource;

/** The worker for the JDK's own javax.xml.xpath. */
final class JDK extends Worker<Node> implements NamespaceContext {
  private final DocumentBuilder builder;
  private final XPath xpath = XPathFactory.newDefaultInstance().newXPath();
  private Map<String, String> namespaces;
  private Node root;

  public static void main(String[] args) throws Exception {
    for (String limit : List.of("xpathExprGrpLimit", "xpathExprOpLimit", "xpathTotalOpLimit")) {
      System.setProperty("jdk.xml." + limit, "0");
    }
    new JDK().serve("1", "JDK " + System.getProperty("java.version"));
  }

  private JDK() throws Exception {
    DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
    factory.setNamespaceAware(true);
    factory.setCoalescing(true);
    builder = factory.newDocumentBuilder();
    xpath.setNamespaceContext(this);
  }

  @Override
  Node load(String document, Map<String, String> namespaces) throws Exception {
    this.namespaces = namespaces;
    namespaces.put("xml", XMLConstants.XML_NS_URI);
    return root = builder.parse(new InputSource(new StringReader(document)));
  }

  @Override
  List<String> evaluate(String query) throws Exception {
    XPathEvaluationResult<?> result = xpath.evaluateExpression(query, root);
    switch (result.type()) {
      case BOOLEAN:
        return List.of("B:" + result.value());
      case NUMBER:
        return List.of("D:" + result.value());
      case STRING:
        return List.of("S:" + result.value());
      default:
        List<String> items = new ArrayList<>();
        for (Node node : (XPathNodes) result.value()) {
          items.add(node instanceof Attr ? owned((Attr) node) : item(node));
        }
        return items;
    }
  }

  /** Returns the item for an attribute or a namespace node, which the DOM has as one type. */
  private String owned(Attr node) {
    if (XMLConstants.XMLNS_ATTRIBUTE_NS_URI.equals(node.getNamespaceURI())) {
      return item(node.getOwnerElement()) + "/namespace::" + node.getName().replaceFirst("^xmlns:?", "");
    }
    return attributeItem(node.getOwnerElement(), node.getNamespaceURI(), node.getLocalName());
  }

  @Override
  List<Node> children(Node node) {
    List<Node> children = new ArrayList<>();
    for (Node child = node.getFirstChild(); child != null; child = child.getNextSibling()) {
      children.add(child);
    }
    return children;
  }

  @Override
  String test(Node node) {
    switch (node.getNodeType()) {
      case Node.ELEMENT_NODE:
        return null;
      case Node.COMMENT_NODE:
        return "comment";
      case Node.PROCESSING_INSTRUCTION_NODE:
        return "processing-instruction";
      default:
        return "text";
    }
  }

  @Override
  public String getNamespaceURI(String prefix) {
    return namespaces.getOrDefault(prefix, XMLConstants.NULL_NS_URI);
  }

  @Override
  public String getPrefix(String uri) {
    return null; // evaluation never asks
  }

  @Override
  public Iterator<String> getPrefixes(String uri) {
    return Collections.emptyIterator();
  }
}
