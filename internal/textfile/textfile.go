// Package textfile reads text as editors and spreadsheets save it.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// Read returns a file's text as UTF-8 with LF line ends and no byte order mark. It takes UTF-8, UTF-16 and
// Windows-1252, and refuses a file of more than limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	tooLarge := fmt.Errorf("%s: the file passes the limit of %d MiB", path, limit>>20)
	var buffer bytes.Buffer
	if info, err := file.Stat(); err == nil {
		if info.Size() > limit {
			return nil, tooLarge
		}
		buffer.Grow(int(info.Size()) + bytes.MinRead)
	}
	if _, err := buffer.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
		return nil, err
	}
	data := buffer.Bytes()
	if int64(len(data)) > limit {
		return nil, tooLarge
	}
	if from := encodingOf(data); from != nil {
		data, err = from.NewDecoder().Bytes(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; save it as UTF-8", path, err)
		}
	}
	data = bytes.TrimSuffix(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\x1a"))
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	return unfenced(data), nil
}

// unfenced removes the Markdown fence around pasted text, and keeps the line numbers.
func unfenced(text []byte) []byte {
	inside, closed := bytes.CutSuffix(bytes.TrimRight(text, " \n"), []byte("```"))
	if start := bytes.IndexByte(inside, '\n'); closed && start >= 0 && bytes.HasPrefix(inside, []byte("```")) {
		return inside[start:]
	}
	return text
}

// encodingOf returns nil for UTF-8.
func encodingOf(data []byte) encoding.Encoding {
	switch {
	case len(data) < 2:
		return nil
	case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case data[0] == 0xfe && data[1] == 0xff, data[0] == 0 && data[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case !utf8.Valid(data):
		return charmap.Windows1252
	}
	return nil
}
