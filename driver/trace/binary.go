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
	file, err := readMapped(in, r.File)
	if err != nil {
		return err
	}
	p := newProcess(r)
	if err := p.readFlushed(in, &file.Header); err != nil {
		return err
	}
	if err := p.readRing(file); err != nil {
		return err
	}
	p.finish()
	if cause := shortfall(&file.Header); cause != "" {
		r.Incomplete++
		r.Warnings = append(r.Warnings, r.File+" "+cause)
	}
	return nil
}

// readMapped reads the header and the ring. They are all zeros if the program could not start tracing.
func readMapped(in io.Reader, name string) (*format.File, error) {
	file := new(format.File)
	mapped := unsafe.Slice((*byte)(unsafe.Pointer(file)), unsafe.Sizeof(*file))
	_, err := io.ReadFull(in, mapped)
	switch flushed := file.Flushed.Load(); {
	case err != nil && !isEnd(err):
		return nil, err
	case len(bytes.TrimLeft(mapped, "\x00")) == 0:
	case string(file.Magic[:]) != format.Magic:
		return nil, fmt.Errorf("%s is not a trace of heddle's; a log's name ends in "+LogExt, name)
	case err != nil:
		return nil, fmt.Errorf("%s is cut off before its first record; trace the program again", name)
	case file.Version != format.Version:
		return nil, fmt.Errorf("%s has trace format %d, and this heddle reads format %d; trace the program again", name, file.Version, format.Version)
	case file.Free.Load() > flushed || flushed > uint64(file.Head.Load()) || flushed-file.Free.Load() > uint64(len(file.Ring)):
		return nil, fmt.Errorf("%s has a damaged header; trace the program again", name)
	}
	return file, nil
}

func isEnd(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

// shortfall says why a trace lacks part of what its program did, if it does.
func shortfall(h *format.Header) string {
	switch stop := h.Stopped.Load(); {
	case h.Version == 0:
		return "is empty: its program could not start tracing; the disk may be full"
	case stop == format.Full:
		return "reached its size limit, so it ends before its program did; --limit raises it"
	case stop != 0:
		return "could not be written in full, so it ends before its program did; the disk may be full"
	}
	return ""
}

// A record is the bytes of one record.
type record []byte

func (r record) word(i int) uint32 { return binary.LittleEndian.Uint32(r[4*i:]) }
func (r record) long(i int) uint64 { return binary.LittleEndian.Uint64(r[4*i:]) }

func (p *process) damaged(cause string) error {
	return fmt.Errorf("%s: record %d %s; trace the program again", p.File, p.Records-p.firstRecord+1, cause)
}

func (p *process) readFlushed(in io.Reader, h *format.Header) error {
	buffer, held := make([]uint32, 32<<10), 0
	sum := format.NewChecksum()
	for left := h.Flushed.Load(); left > 0; {
		fresh := buffer[held:][:min(uint64(len(buffer)-held), left)]
		n, err := io.ReadFull(in, bytesOf(fresh))
		sum = sum.With(fresh)
		rest, bad := p.records(bytesOf(buffer)[:4*held+n])
		if bad != nil {
			return bad
		} else if isEnd(err) {
			return p.damaged("is cut off; the file has been shortened since it was written")
		} else if err != nil {
			return err
		}
		held, left = copy(bytesOf(buffer), rest)/4, left-uint64(len(fresh))
	}
	if held > 0 || h.Version != 0 && sum != h.Sum && sum != h.Earlier {
		return fmt.Errorf("%s is damaged: its checksum does not match; trace the program again", p.File)
	}
	return nil
}

func bytesOf(words []uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 4*len(words))
}

// readRing reads what the program had not flushed when it ended. There are gaps where a thread was writing.
func (p *process) readRing(file *format.File) error {
	from, to := file.Flushed.Load(), min(uint64(file.Head.Load()), file.Free.Load()+format.RingWords)
	for at := from; at < to && at-from < format.RingWords; {
		start := at % format.RingWords
		tag := format.Tag(file.Ring[start])
		if at += uint64(max(tag.Words(), 1)); tag.Op() != format.Pending {
			if _, err := p.records(bytesOf(file.Ring[start:][:max(tag.Words(), 1)])); err != nil {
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
