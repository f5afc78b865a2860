//go:build !amd64

package trace

// commit completes a record.
func (f *File) commit(position uint64, tag Tag) { f.tag(position).Store(int32(tag)) }
