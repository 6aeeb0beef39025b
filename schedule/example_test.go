package schedule_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"time"

	"github.com/pager/pager/schedule"
)

func Example() {
	cron, err := schedule.Parse("*/15 * * * *")
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	s := schedule.New(schedule.Config{
		Cron:   cron,
		Logger: slog.New(slog.DiscardHandler),
		Steps: []schedule.Step{{
			Name: "remind",
			Due:  func(time.Time) ([]string, error) { return []string{"a", "b", "c"}, nil },
			Do: func(_ context.Context, id string) error {
				if id == "b" {
					panic("a bug")
				}
				fmt.Println("reminded", id)
				return nil
			},
		}},
		Save: func(schedule.State) error {
			stop()
			return nil
		}, // one run is enough here
	})
	s.Run(ctx)

	f := s.State().Failure
	fmt.Println("failed at", f.Step, f.Item)
	// Output:
	// reminded a
	// reminded c
	// failed at remind b
}
