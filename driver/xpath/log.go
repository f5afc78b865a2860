package xpath

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle/heddle/driver/xpath/dom"
	"github.com/heddle/heddle/driver/xpath/engine"
)

// A logFile is a log in XPress's format. The nil logFile records nothing.
type logFile struct {
	file    *os.File
	id      int    // of the last record
	pending string // a line break, if the last line has none
}

// openLog opens a log for appending, and finds where its numbering has got to.
func openLog(name string) (*logFile, error) {
	if name == "" {
		return nil, nil
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return nil, fmt.Errorf("--log: %w", err)
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return nil, fmt.Errorf("--log: %w", err)
	}
	l := &logFile{file: file}
	var old []byte
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() { // not /dev/stdout, say
		if old, err = os.ReadFile(name); err != nil {
			l.close()
			return nil, fmt.Errorf("--log: %w", err)
		}
	}
	if len(old) > 0 && old[len(old)-1] != '\n' {
		l.pending = "\n"
	}
	for line := range bytes.Lines(bytes.TrimPrefix(old, []byte("\uFEFF"))) {
		if number, ok := bytes.CutPrefix(bytes.TrimSpace(line), []byte("id:")); ok {
			id, _ := strconv.Atoi(string(bytes.TrimSpace(number)))
			l.id = max(l.id, id)
		}
	}
	return l, nil
}

func (l *logFile) close() {
	if l != nil {
		_ = l.file.Close() // every record has been written already
	}
}

// record appends a probe as it was generated, with every answer to it, in one write.
func (l *logFile) record(engines *lineup, p *probe) error {
	if l == nil {
		return nil
	}
	l.id++
	var prolog string
	for _, b := range p.Doc.Bindings {
		prolog += fmt.Sprintf("declare namespace %s=%q; ", b.Prefix, b.URI)
	}
	out := fmt.Sprintf("%sid:%d\noriginalxml:%s\noriginalxpath:%s\nxpathwithnamespace:%s%[4]s\nexecutionresults:\n",
		l.pending, l.id, p.Doc.Text, p.query.Text, prolog)
	var results, names []string
	var failures string
	for i, e := range append([]*engine.Engine{engines.judge}, engines.engines...) {
		a := append([]engine.Answer{p.want}, p.got...)[i]
		// An element's address is its id.
		result := legible(strings.Join(a.Words(p.Doc, engines.standard, func(n *dom.Node) string { return n.Address }), ","))
		switch at := slices.Index(results, result); {
		case a.Outcome == engine.Unsupported:
		case a.Outcome != engine.Answered:
			failures += nameOf(e) + ":\nerrormessage:" + result + "\n"
		case at >= 0:
			names[at] += "," + nameOf(e)
		default:
			results, names = append(results, result), append(names, nameOf(e))
		}
	}
	for i := range results {
		out += names[i] + ":\nsuccessfulexecution:" + results[i] + "\n"
	}
	l.pending = ""
	if _, err := l.file.WriteString(out + failures); err != nil {
		return fmt.Errorf("--log: %w", err)
	}
	return nil
}
