package manifest

import "fmt"

const (
	// MaxObjects bounds the objects of a bundle, and so those of any file.
	MaxObjects = 50_000
	// MaxDecodedBytes bounds the memory that decoded documents take, which can be a hundred times that of their text.
	MaxDecodedBytes = 256 << 20
	// MaxDocumentBytes bounds the text of one document, which is parsed whole. It leaves room for a long List.
	MaxDocumentBytes = 32 << 20
	// maxDepth is several times that of the deepest CRDs, and keeps whatever walks an object off a deep stack.
	maxDepth = 256
)

// What Go allocates for the parts of a decoded value, in bytes.
const (
	valueCost   = 32
	mappingCost = 336
)

var (
	documentTooLarge = fmt.Sprintf("the document is larger than the limit of %d MiB; split it", MaxDocumentBytes>>20)
	nestedTooDeeply  = fmt.Sprintf("the document is nested deeper than the limit of %d levels; flatten it", maxDepth)
)

// Usage is how much has been decoded.
type Usage struct {
	// Objects counts documents, and in place of a List its items.
	Objects int
	// Bytes estimates the memory that they take.
	Bytes int
}

// Excess names the limit that has been passed, and the remedy. It is empty within the limits.
func (u Usage) Excess() string {
	switch {
	case u.Objects > MaxObjects:
		return fmt.Sprintf("there are more objects than the limit of %d in a bundle; split it", MaxObjects)
	case u.Bytes > MaxDecodedBytes:
		return fmt.Sprintf("the objects take more than the limit of %d MiB of memory for a bundle; split it",
			MaxDecodedBytes>>20)
	}
	return ""
}

func (u *Usage) add(p Parsed) {
	u.Objects += countObjects(p.Value)
	u.Bytes += p.cost
}

func countObjects(value any) (count int) {
	if fields, _ := value.(Fields); isListDocument(fields) {
		for _, item := range Get[[]any](fields, "items") {
			count += countObjects(item)
		}
	}
	return max(1, count)
}
