package trace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"unsafe"

	format "github.com/heddle/heddle/runtime/trace"
)

// ReadTrace reads the trace of one process.
func (r *Reader) ReadTrace(in io.Reader) error {
	file := new(format.File)
	mapped := unsafe.Slice((*byte)(unsafe.Pointer(file)), unsafe.Sizeof(*file))
	_, err := io.ReadFull(in, mapped)
	switch short := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); {
	case err != nil && !short:
		return err
	case len(bytes.TrimLeft(mapped, "\x00")) == 0:
		r.Warnings = append(r.Warnings, r.File+" is empty: its program could not start tracing")
		return nil
	case string(file.Magic[:]) != format.Magic:
		return fmt.Errorf("%s is not a trace of heddle's", r.File)
	case file.Version != format.Version:
		return fmt.Errorf("%s has trace format %d, and this heddle reads format %d; trace the program again", r.File, file.Version, format.Version)
	case short:
		return fmt.Errorf("%s is cut off before its first record", r.File)
	}
	p := newProcess(r)
	if err := p.readFlushed(in, file.Flushed.Load()); err != nil {
		return err
	}
	if err := p.readRing(file); err != nil {
		return err
	}
	p.finish()
	switch file.Stopped.Load() {
	case format.Full:
		r.Warnings = append(r.Warnings, r.File+" reached its size limit, so it ends before its program did")
	case format.WriteFailed:
		r.Warnings = append(r.Warnings, r.File+" could not be written in full, so it ends before its program did")
	}
	return nil
}

// A record is the bytes of one record.
type record []byte

func (r record) word(i int) uint32 { return binary.LittleEndian.Uint32(r[4*i:]) }
func (r record) long(i int) uint64 { return binary.LittleEndian.Uint64(r[4*i:]) }

func (p *process) damaged(cause string) error {
	return fmt.Errorf("%s: record %d %s", p.File, p.Records-p.firstRecord+1, cause)
}

func (p *process) readFlushed(in io.Reader, words uint64) error {
	buffer, held := make([]byte, 128<<10), 0
	for left := 4 * words; left > 0; {
		size := int(min(uint64(len(buffer)-held), left))
		n, err := io.ReadFull(in, buffer[held:held+size])
		rest, bad := p.records(buffer[:held+n])
		if bad != nil {
			return bad
		} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return p.damaged("is cut off; the file has been shortened since it was written")
		} else if err != nil {
			return err
		}
		held, left = copy(buffer, rest), left-uint64(size)
	}
	if held > 0 {
		return p.damaged("is damaged")
	}
	return nil
}

// readRing reads what the program had not flushed when it ended. There are gaps where a thread was writing.
func (p *process) readRing(file *format.File) error {
	from, to := file.Flushed.Load(), min(uint64(file.Head.Load()), file.Free.Load()+format.RingWords)
	for at := from; at < to && at-from < format.RingWords; {
		start := at % format.RingWords
		tag := format.Tag(file.Ring[start])
		if at += uint64(max(tag.Words(), 1)); tag.Op() != format.Pending {
			if _, err := p.records(unsafe.Slice((*byte)(unsafe.Pointer(&file.Ring[start])), 4*max(tag.Words(), 1))); err != nil {
				return err
			}
		}
	}
	return nil
}

// records reads whole records, and returns the rest.
func (p *process) records(data []byte) (rest []byte, err error) {
	for len(data) >= 4 {
		tag := format.Tag(record(data).word(0))
		size := 4 * tag.Words()
		if size > len(data) {
			break
		} else if size == 0 || !p.take(tag, data[:size]) {
			return nil, p.damaged("is damaged")
		}
		p.Records++
		data = data[size:]
	}
	return data, nil
}
