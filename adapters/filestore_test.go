package adapters

import (
	"bytes"
	"errors"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"footnote/internal/state"
)

func TestAFileLastsAsLongAsItsConversation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		memory, err := state.OpenFile(t.Context(), filepath.Join(t.TempDir(), "state.sqlite"), state.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer memory.Close()
		cs := conversations{state: store{memory}, ttl: 8 * time.Hour}
		data := bytes.Repeat([]byte("12345\n"), state.MaxValue/2)
		c := conversation{name: "thread", Files: []storedFile{newStoredFile("thread", "a.csv", data)}}
		if err := cs.files().put(t.Context(), &c.Files[0], data); err != nil {
			t.Fatal(err)
		}
		time.Sleep(7 * time.Hour)
		if err := cs.save(t.Context(), c); err != nil {
			t.Fatal(err)
		}
		time.Sleep(7 * time.Hour)
		if got, err := cs.files().get(t.Context(), c.Files[0]); !bytes.Equal(got, data) {
			t.Errorf("while the conversation lasts: %d bytes, %v", len(got), err)
		}
		time.Sleep(3 * time.Hour)
		if _, err := cs.files().get(t.Context(), c.Files[0]); !errors.Is(err, errFileGone) {
			t.Errorf("after it: %v", err)
		}
	})
}
