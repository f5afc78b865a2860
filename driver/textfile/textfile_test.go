package textfile

import "testing"

func TestDecode(t *testing.T) {
	for _, data := range []string{"é\n\n", "\uFEFFé\r\n\r\n", "é\r\r", "\xff\xfe\xe9\x00\r\x00\n\x00\n\x00", "\xfe\xff\x00\xe9\x00\n\x00\n"} {
		if text, err := Decode("f", []byte(data)); string(text) != "é\n\n" || err != nil {
			t.Errorf("%q: got %q, %v", data, text, err)
		}
	}
	if text, err := Decode("f", []byte("a\x00\n\x00")); err == nil {
		t.Errorf("UTF-16 without a mark reads as %q", text)
	}
}
