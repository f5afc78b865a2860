(: Evaluates $query on $document, and describes each item on a line, with percent-encoding.
   The worker declares local:evaluate before this. :)
declare variable $document external;
declare variable $query external;

declare function local:address($n as node()) as xs:string {
  typeswitch ($n)
    case document-node() return '0'
    case element() return string(count($n/preceding::*) + count($n/ancestor-or-self::*))
    default return local:address($n/..) || '/' || (
      typeswitch ($n)
        case attribute() return
          '@' || (if (namespace-uri($n)) then 'Q{' || namespace-uri($n) || '}' else '') || local-name($n)
        case text() return 'text()[' || count($n/preceding-sibling::text()) + 1 || ']'
        case comment() return 'comment()[' || count($n/preceding-sibling::comment()) + 1 || ']'
        default return 'processing-instruction()[' || count($n/preceding-sibling::processing-instruction()) + 1 || ']'
    )
};

string-join(
  for $item in local:evaluate(parse-xml($document), $query)
  return encode-for-uri(
    typeswitch ($item)
      case node() return 'N:' || local:address($item)
      case xs:boolean return 'B:' || $item
      case xs:double | xs:float | xs:decimal return 'D:' || $item
      default return 'S:' || $item
  ),
  '&#10;'
)
