package tray

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyALoopWithNoIconIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shown := false
		show := func() { shown = true }
		refused := func(func()) { <-t.Context().Done() }
		if err := superviseLoop(t.Context(), iconPatience, show, refused); !errors.Is(err, ErrNoIcon) || shown {
			t.Errorf("with no icon: got %v, shown %v", err, shown)
		}
		start := time.Now()
		err := superviseLoop(t.Context(), iconPatience, show, func(ready func()) { ready(); time.Sleep(time.Hour) })
		if err != nil || !shown || time.Since(start) < time.Hour {
			t.Errorf("with an icon: got %v after %v, shown %v", err, time.Since(start), shown)
		}
	})
}
