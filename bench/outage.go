package main

import (
	"context"
	"fmt"
	"syscall"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

const (
	outageEvents = 200
	outageWatch  = 15 * time.Second
)

// outage sends events while Telegram is down, kills the process, and
// starts it again once Telegram is back. No event is sent to it twice.
func (n notifier) outage(ctx context.Context) (chatCount, error) {
	defer n.close()
	recoverTelegram := n.telegram.Inject(fakegram.Fault{Effect: fakegram.BadGateway()})
	p, err := n.serve()
	if err != nil {
		return chatCount{}, err
	}
	err = n.sendMany(p, outageEvents)
	p.end(syscall.SIGKILL)
	if err != nil {
		return chatCount{}, err
	}
	recoverTelegram()
	p, err = n.serve()
	if err != nil {
		return chatCount{}, err
	}
	defer p.stop()
	if err := watch(ctx, outageWatch, func() {}); err != nil {
		return chatCount{}, err
	}
	t := n.countChat()
	// Check that it can send at all. Otherwise an empty chat would not prove that it lost the events.
	_, err = n.timeToMessage(func() error { return n.send(p, "Afterwards") })
	return t, err
}

func compareOutages(ctx context.Context, o options) ([]target, error) {
	fmt.Printf("\n%d acknowledged while Telegram is down, then kill -9; %v after the restart\n", outageEvents, outageWatch)
	var results []chatCount
	for _, n := range []notifier{pagerNotifier(ctx, o, "outage", unpaced), alertmanagerNotifier(o, "outage")} {
		t, err := n.outage(ctx)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", n.name, err)
		}
		fmt.Printf("  %-14s %3d shown, %d repeated\n", n.name, t.shown, t.repeated)
		results = append(results, t)
	}
	return []target{
		atLeast("shown after an outage and a kill", float64(results[0].shown), outageEvents),
		atMost("second cards after an outage and a kill", float64(results[0].repeated), 0),
	}, nil
}
