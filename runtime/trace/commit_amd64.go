package trace

// commit completes a record. This processor keeps stores in order, and an atomic one would cost as much as
// the rest of the record.
func (f *File) commit(position uint64, tag Tag) { *f.word(position) = uint32(tag) }
