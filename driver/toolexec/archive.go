package toolexec

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

// A member is the archive of one package, carried inside that of another.
type member struct {
	path    string
	archive []byte
}

// The layout of an ar file. The linker skips members whose names are short and do not end in .o.
const (
	arMagic    = "!<arch>\n"
	arHeader   = 60
	memberName = "heddle.pkg"
)

func appendMembers(archive string, members []member) error {
	if len(members) == 0 {
		return nil
	}
	var out []byte
	for _, m := range members {
		data := append([]byte(m.path+"\n"), m.archive...)
		out = fmt.Appendf(out, "%-16s%-12d%-6d%-6d%-8o%-10d`\n%s", memberName, 0, 0, 0, 0o644, len(data), data)
		if len(data)%2 == 1 {
			out = append(out, 0)
		}
	}
	f, err := os.OpenFile(archive, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = f.Write(out)
	return errors.Join(err, f.Close())
}

func readMembers(archive string) ([]member, error) {
	f, err := os.Open(archive)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	var members []member
	header := make([]byte, arHeader)
	for at := int64(len(arMagic)); ; {
		if _, err := f.ReadAt(header, at); errors.Is(err, io.EOF) {
			return members, nil
		} else if err != nil {
			return nil, err
		}
		size, err := strconv.ParseUint(strings.TrimSpace(string(header[48:58])), 10, 31)
		if err != nil {
			return nil, fmt.Errorf("%s is damaged; run go clean -cache", archive)
		}
		if strings.TrimSpace(string(header[:16])) == memberName {
			data := make([]byte, size)
			if _, err := f.ReadAt(data, at+arHeader); err != nil {
				return nil, fmt.Errorf("%s is damaged; run go clean -cache: %w", archive, err)
			}
			path, data, _ := bytes.Cut(data, []byte("\n"))
			members = append(members, member{string(path), data})
		}
		at += arHeader + int64(size+size%2)
	}
}
