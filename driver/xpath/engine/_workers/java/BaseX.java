import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.basex.build.Parser;
import org.basex.core.Context;
import org.basex.core.MainOptions;
import org.basex.data.Data;
import org.basex.io.IOContent;
import org.basex.query.QueryException;
import org.basex.query.QueryProcessor;
import org.basex.query.value.item.ANum;
import org.basex.query.value.item.Bln;
import org.basex.query.value.item.Item;
import org.basex.query.value.node.ANode;
import org.basex.query.value.node.DBNode;
import org.basex.util.Prop;
import org.basex.util.Token;

/** The worker for BaseX as a library, 9.7 or later. Documents are in memory, and no database is opened. */
final class BaseX extends Worker<DBNode> {
  private final Context context = new Context(false);
  private Map<String, String> namespaces;
  private DBNode root;

  public static void main(String[] args) throws Exception {
    // The field is read by name, or the compiler might copy in the version that this was built with.
    new BaseX().serve("3", "BaseX " + Prop.class.getField("VERSION").get(null));
  }

  @Override
  DBNode load(String document, Map<String, String> namespaces) throws Exception {
    this.namespaces = namespaces;
    MainOptions options = new MainOptions();
    if (options.option("CHOP") != null) { // before version 10, white space is cut by default
      options.assign("CHOP", "false");
    }
    return root = new DBNode(Parser.singleParser(new IOContent(document), options, ""));
  }

  @Override
  List<String> evaluate(String query) throws Exception {
    List<String> items = new ArrayList<>();
    // In a literal of XQuery, unlike one of XPath, & starts a reference.
    try (QueryProcessor processor = new QueryProcessor(query.replace("&", "&amp;"), context)) {
      for (Map.Entry<String, String> binding : namespaces.entrySet()) {
        processor.namespace(binding.getKey(), binding.getValue());
      }
      for (Item item : processor.context(root).value()) {
        items.add(describe(item));
      }
    } catch (QueryException e) {
      throw new Exception("[" + Token.string(e.qname().local()) + "] " + e.getLocalizedMessage());
    }
    return items;
  }

  private String describe(Item item) throws QueryException {
    if (!(item instanceof DBNode)) {
      return (item instanceof Bln ? "B:" : item instanceof ANum ? "D:" : "S:") + Token.string(item.string(null));
    }
    DBNode node = (DBNode) item;
    if (node.data().kind(node.pre()) != Data.ATTR) {
      return item(node);
    }
    return attributeItem((DBNode) node.parent(), Token.string(node.qname().uri()), Token.string(node.qname().local()));
  }

  @Override
  Object identity(DBNode node) {
    return node.pre();
  }

  @Override
  List<DBNode> children(DBNode node) {
    List<DBNode> children = new ArrayList<>();
    for (ANode child : node.childIter()) {
      children.add(new DBNode(node.data(), ((DBNode) child).pre()));
    }
    return children;
  }

  @Override
  String test(DBNode node) {
    switch (node.data().kind(node.pre())) {
      case Data.ELEM:
        return null;
      case Data.COMM:
        return "comment";
      case Data.PI:
        return "processing-instruction";
      default:
        return "text";
    }
  }
}
