package memo

import "sync"

// Whenever generationSize more bytes have been used, the entries that were not among them are dropped.
const generationSize = 48 << 20

// A memory holds the entries that were used lately. Trials would otherwise fill the memory with renders that are
// never needed again.
type memory struct {
	mu            sync.Mutex
	recent, older map[digest]string
	recentSize    int
}

func (m *memory) get(id digest) (string, bool) {
	m.mu.Lock()
	entry, isRecent := m.recent[id]
	olderEntry, isOlder := m.older[id]
	m.mu.Unlock()
	if isRecent || !isOlder {
		return entry, isRecent
	}
	m.put(id, olderEntry)
	return olderEntry, true
}

func (m *memory) put(id digest, entry string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.recent == nil || m.recentSize > generationSize {
		m.older = m.recent
		m.recent = map[digest]string{}
		m.recentSize = 0
	}
	m.recent[id] = entry
	m.recentSize += len(entry)
}
