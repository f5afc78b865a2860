// The worker for libxml2, which it loads at run time: it needs neither a C compiler nor headers.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/heddle/heddle/driver/xpath/wire"
)

// The leading fields of libxml2's public structures.
type (
	xmlNode struct { // also of xmlDoc and xmlAttr
		_                               uintptr
		kind                            int32
		name                            *byte
		children, _, parent, next, _, _ *xmlNode
		ns                              *xmlNs
	}
	xmlNs struct {
		owner        *xmlNode // in a node-set, the field next holds the element
		kind         int32
		href, prefix *byte
	}
	xmlNodeSet struct {
		count, _ int32
		nodes    **xmlNode
	}
	xmlXPathObject struct {
		kind    int32
		nodes   *xmlNodeSet
		boolean int32
		number  float64
		text    *byte
	}
	xmlError struct {
		_, _    int32
		message *byte
	}
)

const (
	elementNode, attributeNode, textNode, instructionNode, commentNode, namespaceNode = 1, 2, 3, 7, 8, 18
	nodeSetResult, booleanResult, numberResult                                        = 1, 2, 3
	// XML_PARSE_NOCDATA gives the data model's text nodes; XML_PARSE_NONET reads nothing else.
	parseOptions = 1<<14 | 1<<11
)

type engine struct {
	readMemory   func(text string, size int32, url, encoding uintptr, options int32) *xmlNode
	freeDoc      func(*xmlNode)
	newContext   func(*xmlNode) uintptr
	freeContext  func(uintptr)
	registerNs   func(context uintptr, prefix, uri string) int32
	nodeEval     func(at *xmlNode, query string, context uintptr) *xmlXPathObject
	freeObject   func(*xmlXPathObject)
	getLastError func() *xmlError

	doc      *xmlNode
	context  uintptr
	names    map[*xmlNode]string
	elements int
}

func main() {
	runtime.LockOSThread() // libxml2 keeps the last error for each thread
	var library uintptr
	var err error
	for _, name := range os.Args[1:] {
		if library, err = purego.Dlopen(name, purego.RTLD_NOW); err == nil {
			break
		}
	}
	wire.Must(err)
	e := &engine{}
	for name, function := range map[string]any{
		"xmlReadMemory": &e.readMemory, "xmlFreeDoc": &e.freeDoc, "xmlXPathNewContext": &e.newContext,
		"xmlXPathFreeContext": &e.freeContext, "xmlXPathRegisterNs": &e.registerNs, "xmlXPathNodeEval": &e.nodeEval,
		"xmlXPathFreeObject": &e.freeObject, "xmlGetLastError": &e.getLastError,
	} {
		address, err := purego.Dlsym(library, name)
		wire.Must(err)
		purego.RegisterFunc(function, address)
	}
	version, err := purego.Dlsym(library, "xmlParserVersion")
	wire.Must(err)
	description := "libxml2 " + goString(**(***byte)(unsafe.Pointer(&version)))
	wire.Worker{Standard: "1", Description: description, Load: e.load, Evaluate: e.evaluate}.Serve(os.Stdin, os.Stdout)
}

func goString(p *byte) string {
	n := 0
	for p != nil && *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(p, n))
}

func (e *engine) lastError() error {
	if last := e.getLastError(); last != nil {
		return errors.New(strings.TrimSpace(goString(last.message)))
	}
	return errors.New("libxml2 gives no result")
}

func (e *engine) load(text string, namespaces map[string]string) error {
	if e.doc != nil {
		e.freeContext(e.context)
		e.freeDoc(e.doc)
	}
	if e.doc = e.readMemory(text, int32(len(text)), 0, 0, parseOptions); e.doc == nil {
		return e.lastError()
	}
	e.context, e.names, e.elements = e.newContext(e.doc), map[*xmlNode]string{e.doc: "0"}, 0
	for prefix, uri := range namespaces {
		e.registerNs(e.context, prefix, uri)
	}
	e.nameChildren(e.doc)
	return nil
}

func (e *engine) nameChildren(parent *xmlNode) {
	tests := map[int32]string{textNode: "text", commentNode: "comment", instructionNode: "processing-instruction"}
	count := map[int32]int{}
	for n := parent.children; n != nil; n = n.next {
		if count[n.kind]++; n.kind != elementNode {
			e.names[n] = fmt.Sprintf("%s/%s()[%d]", e.names[parent], tests[n.kind], count[n.kind])
			continue
		}
		e.elements++
		e.names[n] = fmt.Sprint(e.elements)
		e.nameChildren(n)
	}
}

func (e *engine) evaluate(query, _ string) (items []string, err error) {
	result := e.nodeEval(e.doc, query, e.context)
	if result == nil {
		return nil, e.lastError()
	}
	defer e.freeObject(result)
	switch result.kind {
	case nodeSetResult:
		if result.nodes != nil {
			for _, n := range unsafe.Slice(result.nodes.nodes, result.nodes.count) {
				items = append(items, "N:"+e.name(n))
			}
		}
		return items, nil
	case booleanResult:
		return []string{fmt.Sprint("B:", result.boolean != 0)}, nil
	case numberResult:
		return []string{fmt.Sprint("D:", result.number)}, nil
	}
	return []string{"S:" + goString(result.text)}, nil
}

func (e *engine) name(n *xmlNode) string {
	switch {
	case n.kind == namespaceNode:
		ns := (*xmlNs)(unsafe.Pointer(n))
		return e.names[ns.owner] + "/namespace::" + goString(ns.prefix)
	case n.kind == attributeNode && n.ns != nil:
		return e.names[n.parent] + "/@Q{" + goString(n.ns.href) + "}" + goString(n.name)
	case n.kind == attributeNode:
		return e.names[n.parent] + "/@" + goString(n.name)
	}
	return e.names[n]
}
