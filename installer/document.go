package installer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const (
	byteOrderMark = "\ufeff"
	// emptyDocument is what a new file starts as.
	emptyDocument = "{}\n"
)

// document is a JSON file that is edited in place: what is not touched keeps its bytes, and what is
// added follows the file's layout.
type document struct {
	value           hujson.Value
	prefix          []byte
	newline, indent string
}

var (
	firstIndent = regexp.MustCompile(`\n([ \t]+)"`)
	position    = regexp.MustCompile(`line \d+, column \d+`)
)

func parse(data []byte) (*document, error) {
	text := bytes.TrimPrefix(data, []byte(byteOrderMark))
	d := &document{prefix: data[:len(data)-len(text)], newline: "\n", indent: "  "}
	if isBlank(text) {
		text = []byte(emptyDocument)
	}
	var err error
	if d.value, err = hujson.Parse(bytes.Clone(text)); err != nil {
		// The parser's own message quotes the file, which may hold a key.
		return nil, fmt.Errorf("it is not valid JSON (%s), so it is left as it is", position.FindString(err.Error()))
	}
	if d.root() == nil {
		return nil, errors.New("it is not a JSON object, so it is left as it is")
	}
	if bytes.Contains(text, []byte("\r\n")) {
		d.newline = "\r\n"
	}
	if match := firstIndent.FindSubmatch(text); match != nil {
		d.indent = string(match[1])
	}
	return d, nil
}

func (d *document) root() *hujson.Object {
	object, _ := d.value.Value.(*hujson.Object)
	return object
}

// hasTrailingComma finds what hujson accepts and Claude Code rejects.
func (d *document) hasTrailingComma() bool {
	for v := range d.value.All() {
		// Whatever follows a last value is held by its container, unless a comma comes after it.
		switch c := v.Value.(type) {
		case *hujson.Object:
			if n := len(c.Members); n > 0 && c.Members[n-1].Value.AfterExtra != nil {
				return true
			}
		case *hujson.Array:
			if n := len(c.Elements); n > 0 && c.Elements[n-1].AfterExtra != nil {
				return true
			}
		}
	}
	return false
}

func (d *document) bytes() []byte { return slices.Concat(d.prefix, d.value.Pack()) }

func (d *document) lineAt(depth int) hujson.Extra {
	return hujson.Extra(d.newline + strings.Repeat(d.indent, depth))
}

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }

// indexOf finds the last member with a name, which is the one that counts. The object may be nil.
func indexOf(object *hujson.Object, name string) int {
	if object == nil {
		return -1
	}
	for i, m := range slices.Backward(object.Members) {
		if literal, ok := m.Name.Value.(hujson.Literal); ok && literal.String() == name {
			return i
		}
	}
	return -1
}

// container is a pointer to an object or an array.
type container[T any] interface {
	*T
	hujson.ValueTrimmed
}

// member returns nil for a member that is missing or of another type.
func member[T any, P container[T]](object *hujson.Object, name string) P {
	i := indexOf(object, name)
	if i < 0 {
		return nil
	}
	value, _ := object.Members[i].Value.Value.(P)
	return value
}

// ensure returns a member, which it adds if there is none. It fails for one of another type.
func ensure[T any, P container[T]](d *document, object *hujson.Object, name string, depth int) (P, bool) {
	if indexOf(object, name) < 0 {
		if len(object.Members) == 0 && len(object.AfterExtra) == 0 {
			object.AfterExtra = d.lineAt(depth - 1)
		}
		object.Members = append(object.Members, hujson.ObjectMember{
			Name:  hujson.Value{BeforeExtra: d.lineAt(depth), Value: hujson.String(name)},
			Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: P(new(T))},
		})
	}
	value := member[T, P](object, name)
	return value, value != nil
}

func (d *document) append(list *hujson.Array, element map[string][]hook, depth int) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(strings.Repeat(d.indent, depth), d.indent)
	if err := encoder.Encode(element); err != nil {
		return err
	}
	value, err := hujson.Parse(bytes.ReplaceAll(bytes.TrimSpace(text.Bytes()), []byte("\n"), []byte(d.newline)))
	if err != nil {
		return err
	}
	if len(list.Elements) == 0 && len(list.AfterExtra) == 0 {
		list.AfterExtra = d.lineAt(depth - 1)
	}
	value.BeforeExtra = d.lineAt(depth)
	list.Elements = append(list.Elements, value)
	return nil
}

// removeElements keeps the comments that stood before what it removes.
func removeElements(list *hujson.Array, unwanted func(hujson.Value) bool) {
	for i := len(list.Elements) - 1; i >= 0; i-- {
		if element := list.Elements[i]; unwanted(element) {
			list.Elements = slices.Delete(list.Elements, i, i+1)
			if list.AfterExtra = withComments(element.BeforeExtra, list.AfterExtra); i > 0 && i == len(list.Elements) {
				dropComma(&list.Elements[i-1], &list.AfterExtra)
			}
		}
	}
}

func removeMember(object *hujson.Object, name string) {
	i := indexOf(object, name)
	object.AfterExtra = withComments(object.Members[i].Name.BeforeExtra, object.AfterExtra)
	switch object.Members = slices.Delete(object.Members, i, i+1); {
	case len(object.Members) == 0 && isBlank(object.AfterExtra):
		object.AfterExtra = nil
	case i > 0 && i == len(object.Members):
		dropComma(&object.Members[i-1].Value, &object.AfterExtra)
	}
}

func withComments(removed, closing hujson.Extra) hujson.Extra {
	if isBlank(removed) {
		return closing
	}
	return slices.Concat(removed, closing)
}

// dropComma is for a value that has become the last. hujson writes a comma after one that is
// followed by anything of its own, and Claude Code would reject that.
func dropComma(last *hujson.Value, closing *hujson.Extra) {
	*closing, last.AfterExtra = slices.Concat(last.AfterExtra, *closing), nil
}
