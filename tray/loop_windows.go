package tray

import (
	"context"
	"runtime"
	"time"

	"fyne.io/systray"
)

// iconPatience allows for a taskbar that is slow to answer at login.
const iconPatience = 30 * time.Second

// runLoop returns once the tray has quit, or if its icon never comes.
func runLoop(ctx context.Context, onReady func()) error {
	return superviseLoop(ctx, iconPatience, onReady, func(ready func()) {
		runtime.LockOSThread() // a window's messages go to the thread that made it
		survive(func() { systray.Run(ready, nil) })
	})
}

// superviseLoop runs the loop aside. If Windows refuses the icon, systray neither calls ready nor
// returns, and is left to go with the process.
func superviseLoop(ctx context.Context, patience time.Duration, onReady func(), loop func(ready func())) error {
	ready, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		loop(func() { close(ready); onReady() })
	}()
	select {
	case <-ready:
		<-ended
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(patience):
		return ErrNoIcon
	}
}
