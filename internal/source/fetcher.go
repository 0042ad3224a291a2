package source

import (
	"cmp"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/platformbundle/operator/internal/model/memory"
	"github.com/platformbundle/operator/internal/source/auth"
	"github.com/platformbundle/operator/internal/source/git"
)

const (
	// CacheBytes is the most that is kept between Sessions: half for indexes, and half for all else.
	CacheBytes = 128 << 20
	maxGuards  = 64
	maxPauses  = 1024
	// parallelDownloads is counted per Session, so that one bundle's slow server delays no other bundle.
	parallelDownloads = 8
	// maxSessionBytes and maxSessionTime bound a bundle's sources together, as there may be hundreds.
	maxSessionBytes = 384 << 20
	maxSessionTime  = 15 * time.Minute
)

// Options configure a Fetcher.
type Options struct {
	// AllowLoopback permits sources on the operator's own host.
	AllowLoopback bool
	// UserAgent is sent with each request. The default is Go's.
	UserAgent string
	// MirrorsFile is the path of the file that lists source mirrors, if there is one. Each Session reads it again.
	MirrorsFile string
	// Checkouts are read in place of git repositories, whatever revision a source names.
	Checkouts Checkouts
	// Memory bounds all Sessions together. With one, each Session must be closed.
	Memory *memory.Budget
	// Caches is the bytes that are kept between Sessions. The default is CacheBytes.
	Caches int64
	// Accounts is nil in the plugin, where every cloud identity stands for the user's own credentials.
	Accounts Accounts
}

// Fetcher downloads sources. It holds what bundles share: connections, caches, and the pauses that servers ask for.
type Fetcher struct {
	options    Options
	maxSilence time.Duration
	guard      *guard
	guards     *cache[*guard]
	pauses     pauses
	memory     *memory.Budget
	logins     cloudLogins
	contents   *store[*content]
	indexes    *store[*fetchedIndex]
}

// NewFetcher returns a Fetcher that honours the proxy variables of the environment.
func NewFetcher(options Options) *Fetcher {
	eachCache := int(cmp.Or(options.Caches, CacheBytes) / 2)
	return &Fetcher{
		options: options, maxSilence: maxSilence, pauses: pauses{newCache[pause](maxPauses)},
		guard: newGuard(options.AllowLoopback), guards: newCache[*guard](maxGuards),
		logins:   cloudLogins{held: newCache[heldLogin](maxCloudLogins), renewals: memo[heldLogin]{brief: true}},
		memory:   cmp.Or(options.Memory, memory.NewBudget(memory.Sizes{})),
		contents: newStore[*content](eachCache), indexes: newStore[*fetchedIndex](eachCache),
	}
}

// Memory returns the budget that Sessions draw on.
func (f *Fetcher) Memory() *memory.Budget { return f.memory }

// Session fetches a bundle's sources for one build. It asks each question of a server once, so that all components
// see the same answer, and is safe for concurrent use. An error is a *fault.Fault, unless the caller canceled its
// context or a function of the Request failed.
type Session struct {
	fetcher    *Fetcher
	deadline   time.Time
	mirrors    func() ([]*mirror, error)
	contents   view[*content]
	indexes    view[*fetchedIndex]
	registries memo[*registry]
	accounts   memo[*auth.Account]
	targets    memo[target]
	commits    memo[git.Revision]
	// verified holds the outcome of each check of a signature.
	verified memo[struct{}]
}

// Session returns one for a build. It holds on to all that it downloads, so it should be short-lived.
func (f *Fetcher) Session() *Session {
	shared := &allowance{downloads: semaphore.NewWeighted(parallelDownloads), memory: f.memory.Account()}
	shared.room.Store(maxSessionBytes)
	return &Session{
		fetcher:  f,
		deadline: time.Now().Add(maxSessionTime),
		mirrors:  sync.OnceValues(func() ([]*mirror, error) { return readMirrors(f.options.MirrorsFile) }),
		contents: view[*content]{store: f.contents, allowance: shared, paysForHits: true},
		indexes:  view[*fetchedIndex]{store: f.indexes, allowance: shared},
	}
}
