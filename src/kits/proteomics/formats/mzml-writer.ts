// Centroided spectra as mzML 1.1, with the terms that its vocabulary rules ask for.
import { escapeXml } from '../../../io/xml.js';
import { IndexedMzml, MZML_NAMESPACE } from './mzml-index.js';

export type Peak = readonly [mz: number, intensity: number];

export interface Spectrum {
  seconds: number;
  /** By rising m/z. */
  peaks: readonly Peak[];
  /** For MS2. */
  precursor?: { mz: number; charge: number; intensity: number; parentScan: number };
}

const MZ = ' unitCvRef="MS" unitAccession="MS:1000040" unitName="m/z"';
const COUNTS = ' unitCvRef="MS" unitAccession="MS:1000131" unitName="number of detector counts"';
const MINUTES = ' unitCvRef="UO" unitAccession="UO:0000031" unitName="minute"';
const HALF_ISOLATION_MZ = 0.7;

/** Self-closing, or Sage overlooks it. */
function term(accession: number, name: string, value: string | number = '', unit = ''): string {
  return `<cvParam cvRef="MS" accession="MS:${accession}" name="${name}" value="${value}"${unit}/>\n`;
}

const MS1 = term(1000579, 'MS1 spectrum');
const MSN = term(1000580, 'MSn spectrum');

function binaryArray(values: Float32Array | Float64Array, kind: string): string {
  const encoded = Buffer.from(values.buffer).toString('base64');
  const width = values instanceof Float64Array ? term(1000523, '64-bit float') : term(1000521, '32-bit float');
  return `<binaryDataArray encodedLength="${encoded.length}">
${width}${term(1000576, 'no compression')}${kind}<binary>${encoded}</binary>
</binaryDataArray>\n`;
}

function precursorList({ mz, charge, intensity, parentScan }: NonNullable<Spectrum['precursor']>): string {
  return `<precursorList count="1">
<precursor spectrumRef="scan=${parentScan}">
<isolationWindow>
${term(1000827, 'isolation window target m/z', mz, MZ)}\
${term(1000828, 'isolation window lower offset', HALF_ISOLATION_MZ, MZ)}\
${term(1000829, 'isolation window upper offset', HALF_ISOLATION_MZ, MZ)}</isolationWindow>
<selectedIonList count="1">
<selectedIon>
${term(1000744, 'selected ion m/z', mz, MZ)}${term(1000041, 'charge state', charge)}\
${term(1000042, 'peak intensity', Math.round(intensity), COUNTS)}</selectedIon>
</selectedIonList>
<activation>
${term(1000422, 'beam-type collision-induced dissociation')}</activation>
</precursor>
</precursorList>\n`;
}

function spectrumElement({ seconds, peaks, precursor }: Spectrum, index: number): string {
  const [mz, intensities] = [new Float64Array(peaks.length), new Float32Array(peaks.length)];
  for (let peak = 0; peak < peaks.length; peak++) [mz[peak], intensities[peak]] = peaks[peak];
  return `<spectrum index="${index}" id="scan=${index + 1}" defaultArrayLength="${peaks.length}">
${term(1000511, 'ms level', precursor ? 2 : 1)}${precursor ? MSN : MS1}\
${term(1000130, 'positive scan')}${term(1000127, 'centroid spectrum')}<scanList count="1">
${term(1000795, 'no combination')}<scan>
${term(1000016, 'scan start time', (seconds / 60).toFixed(6), MINUTES)}</scan>
</scanList>
${precursor ? precursorList(precursor) : ''}<binaryDataArrayList count="2">
${binaryArray(mz, term(1000514, 'm/z array', '', MZ))}\
${binaryArray(intensities, term(1000515, 'intensity array', '', COUNTS))}</binaryDataArrayList>
</spectrum>\n`;
}

function opening(name: string, count: number): string {
  return `<mzML ${MZML_NAMESPACE} id="${escapeXml(name)}" version="1.1.0">
<cvList count="2">
<cv id="MS" fullName="Proteomics Standards Initiative Mass Spectrometry Ontology" URI="https://raw.githubusercontent.com/HUPO-PSI/psi-ms-CV/master/psi-ms.obo"/>
<cv id="UO" fullName="Unit Ontology" URI="https://raw.githubusercontent.com/bio-ontology-research-group/unit-ontology/master/unit.obo"/>
</cvList>
<fileDescription>
<fileContent>
${MS1}${MSN}</fileContent>
</fileDescription>
<softwareList count="1">
<software id="truthgate" version="1">
${term(1000799, 'custom unreleased software tool', 'truthgate')}</software>
</softwareList>
<instrumentConfigurationList count="1">
<instrumentConfiguration id="simulated">
${term(1000031, 'instrument model')}</instrumentConfiguration>
</instrumentConfigurationList>
<dataProcessingList count="1">
<dataProcessing id="simulation">
<processingMethod order="0" softwareRef="truthgate">
${term(1000544, 'Conversion to mzML')}</processingMethod>
</dataProcessing>
</dataProcessingList>
<run id="run" defaultInstrumentConfigurationRef="simulated">
<spectrumList count="${count}" defaultDataProcessingRef="simulation">\n`;
}

const BATCH_CHARACTERS = 1 << 20;

/** Scans are numbered from 1. */
export function writeMzml(path: string, name: string, count: number, spectra: Iterable<Spectrum>): void {
  const file = new IndexedMzml(path);
  let batch = opening(name, count);
  let index = 0;
  for (const spectrum of spectra) {
    batch += spectrumElement(spectrum, index++);
    if (batch.length < BATCH_CHARACTERS) continue;
    file.write(batch);
    batch = '';
  }
  file.write(`${batch}</spectrumList>\n</run>\n</mzML>`);
  file.finish();
}
