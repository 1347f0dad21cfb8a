// What a visitor's browser does for tdscore. browser.py describes the five tasks and their data.

const TOKEN = "tdscore-workspace"
const TAB = "tdscore-tab"
// "studies" has a record for each study, and "parts" its two study files, by "<key>/<part>".
const STORES = ["studies", "parts"]
const PARTS = ["files", "work"]
const WIDTH_STEP = 20

function outcome(request) {
    return new Promise((resolve, reject) => {
        request.onsuccess = () => resolve(request.result)
        request.onerror = () => reject(request.error)
    })
}

// Run `work` on the two stores. All its writes happen, or none.
async function transact(work) {
    const opening = indexedDB.open("tdscore", 1)
    opening.onupgradeneeded = () => STORES.forEach(name => opening.result.createObjectStore(name))
    const database = await outcome(opening)
    try {
        const transaction = database.transaction(STORES, "readwrite")
        const committed = new Promise((resolve, reject) => {
            transaction.oncomplete = resolve
            transaction.onabort = () => reject(transaction.error)
        })
        const working = work(...STORES.map(name => transaction.objectStore(name))).catch(error => {
            try { transaction.abort() } catch {}
            throw error
        })
        return (await Promise.all([working, committed]))[0]
    } finally {
        database.close()
    }
}

function fromBase64(text) {
    const letters = atob(text)
    const bytes = new Uint8Array(letters.length)
    for (let n = 0; n < bytes.length; n++) bytes[n] = letters.charCodeAt(n)
    return bytes.buffer
}

function toBase64(blob) {
    return new Promise((resolve, reject) => {
        const reader = new FileReader()
        reader.onload = () => resolve(reader.result.split(",")[1] ?? "")
        reader.onerror = () => reject(reader.error)
        reader.readAsDataURL(blob)
    })
}

// Where storage is blocked, each of these fails, and the workspace lasts until a reload.
async function greet({ token, is_hosted, forgets }) {
    const answer = { token, tab: null, kept: [], has_forgotten: false }
    try {
        if (forgets) sessionStorage.removeItem(TAB)
        answer.tab = JSON.parse(sessionStorage.getItem(TAB))
    } catch {}
    if (!is_hosted) return answer
    try {
        const known = localStorage.getItem(TOKEN) ?? ""
        if (/^[0-9a-f]{64}$/.test(known)) answer.token = known
        else localStorage.setItem(TOKEN, token)
    } catch {}
    try {
        answer.kept = await transact(async (studies, parts) => {
            if (forgets) [studies, parts].forEach(store => store.clear())
            return outcome(studies.getAll())
        })
        answer.has_forgotten = forgets
    } catch {}
    return answer
}

async function handOver({ study, start, length }) {
    try {
        const both = await transact((_, parts) =>
            Promise.all(PARTS.map(part => outcome(parts.get(`${study}/${part}`)))))
        return await toBase64(new Blob(both).slice(start, start + length))
    } catch {
        return ""
    }
}

// Bring one study's record up to date if its parcel allows. Return the record.
function keepOne(study, parcel) {
    return transact(async (studies, parts) => {
        const record = await outcome(studies.get(study.key)) ?? { files: "", sizes: {} }
        if (record.workspace === study.workspace && record.version >= study.version) return record
        const isWhole = parcel && (parcel.parts.files || parcel.files === record.files)
        Object.assign(record, { key: study.key, name: study.name, is_behind: !isWhole })
        if (isWhole) {
            for (const [part, text] of Object.entries(parcel.parts)) {
                const content = fromBase64(text)
                parts.put(content, `${study.key}/${part}`)
                record.sizes[part] = content.byteLength
            }
            Object.assign(record, study, { files: parcel.files, saved: Date.now() })
        }
        studies.put(record, study.key)
        return record
    })
}

// By study, the version that this tab last wrote or failed to write, and whether it failed. A tab
// that is drawn anew gets its last task again, and by then another may have written a later state.
const settled = (window.tdscoreSettled ??= new Map())

async function keep({ studies, parcels, gone }) {
    const answer = { asks: null, failed: [] }
    for (const key of gone) {
        await transact(async (studies, parts) => {
            studies.delete(key)
            PARTS.forEach(part => parts.delete(`${key}/${part}`))
        }).catch(() => {})
    }
    for (const study of studies) {
        const version = `${study.workspace}/${study.version}`
        try {
            if (settled.get(study.key)?.version !== version) {
                const { is_behind, files } = await keepOne(study, parcels[study.key])
                if (!is_behind) settled.set(study.key, { version })
                else if (!study.is_refused) {
                    answer.asks ??= { key: study.key, version: study.version, files }
                }
            }
        } catch {
            settled.set(study.key, { version, hasFailed: true })
            await keepOne(study, null).catch(() => {})
        }
        const last = settled.get(study.key)
        if (last?.version === version && last.hasFailed) answer.failed.push(study.key)
    }
    return answer
}

// The first click of two may have drawn another button under the pointer, such as the next Undo.
function ignoreSecondClick(event) {
    if (event.detail > 1 && event.target.closest?.(".stButton button")) event.stopPropagation()
}

// A tab hears every message on this channel but its own.
const tabs = (window.tdscoreTabs ??= { channel: new BroadcastChannel("tdscore"), told: "" })

function tellOtherTabs(news) {
    if (news !== tabs.told) tabs.channel.postMessage(news)
    tabs.told = news
}

function listen(setStateValue) {
    tabs.channel.onmessage = ({ data }) => setStateValue("answer", data)
    return () => { tabs.channel.onmessage = null }
}

// The width is rounded down to a step, so that a scroll bar alone seldom draws the page anew.
function measure(known, setStateValue) {
    const page = document.querySelector("[data-testid=stMainBlockContainer]")
    let timer
    const observer = new ResizeObserver(([{ contentRect }]) => {
        const width = WIDTH_STEP * Math.floor(contentRect.width / WIDTH_STEP)
        clearTimeout(timer)
        if (width === known) return
        // A page that grows in height comes here too. An answer given twice would run it twice.
        timer = setTimeout(() => setStateValue("answer", known = width), 150)
    })
    observer.observe(page)
    return () => { clearTimeout(timer); observer.disconnect() }
}

export default function ({ data, setStateValue }) {
    if (data.task === "measure") return measure(data.width, setStateValue)
    if (data.task === "listen") return listen(setStateValue)
    if (data.news) tellOtherTabs(data.news)
    if (!window.tdscoreQueue) document.addEventListener("click", ignoreSecondClick, true)
    if (data.tab) try { sessionStorage.setItem(TAB, JSON.stringify(data.tab)) } catch {}
    const task = { greet, handOver, keep }[data.task]
    // One task at a time, so that an earlier answer cannot follow a later one.
    window.tdscoreQueue = Promise.resolve(window.tdscoreQueue).then(async () => {
        const answer = await task(data)
        if (JSON.stringify(answer) !== JSON.stringify(data.answered)) setStateValue("answer", answer)
    }).catch(() => {})
}
